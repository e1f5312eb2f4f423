// Results in which Java differs from the usual C library.
!main.
+!main <- for (.member(N, [-5, -11, -17, -20, 23, 300])) { .print("= ", 10 ** N) };
          Undefined = 0 / 0;
          .print("= ", [1.1 ** 3, 7.3 ** (-2), 1 ** Undefined, Undefined ** 0]);
          .print("= ", [math.max(1, Undefined), math.min(Undefined, 1), math.round(Undefined)]);
          .print("= ", [math.round(0.49999999999999994), math.round(-2.5), math.round(4503599627370497)]);
          for (.range(I, 1, 40)) { .print("= ", [math.log(I), math.sin(I), math.cos(I), math.tan(I)]) };
          .stopMAS.
