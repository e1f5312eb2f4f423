!start.

+!start
   <- hatch; .wait(300); hatch; .wait(300); cull; .wait(300);
      .all_names(Names); .sort(Names, Sorted); .print(Sorted); finish; .wait(5000); .print("too late").
