+shared(Name, Text) : secret(N) & .atom(Name) & .string(Text) <- .print(Name, " ", Text, " ", N).
