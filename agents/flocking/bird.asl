// A bird steers towards its neighbours, away from those too close, and the way that they fly.

weights(0.03, 0.015, 0.05).   // cohere, separate, match
separation(1).

!take_off(math.uniform(0, 2 * math.pi)).
+!take_off(Angle) <- +heading(math.cos(Angle), math.sin(Angle)).

+step : heading(X, Y) & vision(Vision) & separation(Gap) & weights(C, S, M)
      & .sum_near(Vision, offset(DX, DY) & heading(HX, HY), [1, DX, DY, HX, HY], [Seen, CX, CY, MX, MY])
      & .sum_near(Gap, offset(DX, DY), [DX, DY], [SX, SY])
      & N = math.max(Seen, 1)
      & NewX = X + (C * CX - S * SX + M * MX) / N
      & NewY = Y + (C * CY - S * SY + M * MY) / N
      & Length = math.sqrt(NewX * NewX + NewY * NewY)
   <- -+heading(NewX / Length, NewY / Length);
      shift(NewX / Length, NewY / Length).
