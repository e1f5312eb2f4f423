// Formats and regular expressions, where Java's differ from others.
!main.
+!main <- .printf("= %s %s", [1, "b", [c, 2.5]], f([1, "b"]));
          .printf("= %f %+f %6f %#.0f %.1f", 1 / 0, 1 / 0, 0 / 0, 2, -0.01);
          !mark("a\n", "a$"); !mark("a\nb", "(?m)^"); !mark("a\nb", "a.b"); !mark("a\nb", "(?s)a.b");
          !mark("a~b", "[a~~b]+"); !mark("a:b", "[[:alpha:]]"); !mark("ab", "[a-z&&[^b]]");
          !mark("É", "(?i)é"); !mark("É", "(?iu)é"); !mark("AB", "(?i)[^a]");
          !mark("é b", "\b"); !mark("ab", "(?x) a # a comment"); !mark("abab", "(ab)\1");
          .stopMAS.
+!mark(Text, Pattern) <- .replace(Text, Pattern, "<$0>", Marked); .replace(Marked, "\n", "/", Line);
                         .print("= ", Line).
