// Beliefs. Each guest is also given a `speaks` belief in tertulia.toml.
hello(spanish, "Hola").
hello(swahili, "Jambo").

// A plan is chosen only if its context, after the colon, follows from the beliefs.
+welcome[source(Host)] : speaks(Language) & hello(Language, Words)
   <- .print(Words, ", ", Host, "!");
      .send(Host, tell, greeting(Words)).
