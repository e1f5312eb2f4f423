// The agent that `!create_mock_agent` makes.

+?mock_is_idle
   <- .wait(1);
      while (.count(.intention(_, running)) > 1) { .wait(1) }.
