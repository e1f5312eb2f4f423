// The mean time that a goal takes on the run's clock, in microseconds.

+!check_performance(Goal, Times, Mean)
   <- .nano_time(Start);
      for (.range(_, 1, Times)) { !Goal };
      .nano_time(End);
      Mean = (End - Start) / 1000 / Times.
