+news(N)[source(S)] <- .print(N, " from ", S).
