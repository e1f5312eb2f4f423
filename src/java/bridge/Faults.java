package tertulia;

import jason.JasonException;
import java.lang.reflect.InvocationTargetException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Exceptions as messages, with the line of the project's Java that they come from. */
final class Faults {
    private static final int MOST_CAUSES = 20;
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private Faults() { }

    /** The place of the innermost frame that is the project's, as " at File.java:12", or "". */
    static String place(StackTraceElement[] frames) {
        for (StackTraceElement frame : frames) {
            String name = frame.getClassName();
            boolean isJason = name.startsWith("jason.") && !name.startsWith("jason.stdlib.");
            if (frame.getModuleName() == null && frame.getLineNumber() > 0 && !isJason
                    && !name.startsWith("tertulia.")) {
                return " at " + frame.getFileName() + ":" + frame.getLineNumber();
            }
        }
        return "";
    }

    /** Also ends the run if the cause is a missing display. */
    static String describe(Throwable thrown) {
        Throwable shown = null;
        String place = "";
        Throwable cause = thrown;
        for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
            String inner = place(cause.getStackTrace());
            place = inner.isEmpty() ? place : inner;
            boolean wraps = cause instanceof InvocationTargetException || cause instanceof ExceptionInInitializerError;
            shown = shown == null && !wraps ? cause : shown;
            if (cause.getClass().getName().matches("java\\.awt\\.(HeadlessException|AWTError)")) {
                Outbox.add("error", "the project's Java opens a window" + place + ", and there is no display",
                    "run it on a desktop, or put `xvfb-run` before the command");
            }
        }
        if (shown instanceof NoClassDefFoundError && String.valueOf(shown.getMessage()).startsWith("javax/json")) {
            Outbox.add("error", "Jason's jar needs javax.json", "add its jar to `JASON_JAR`, which is a class path");
        }
        return (shown instanceof JasonException ? shown.getMessage() : String.valueOf(shown).strip()) + place;
    }

    static void fatal(String what, Throwable thrown) {
        boolean lacksClass = thrown instanceof NoClassDefFoundError || thrown instanceof ClassNotFoundException;
        Outbox.add("error", what + " threw " + describe(thrown), lacksClass
            ? "put the jar that has this class in `lib/`, or name it under `classpath:`"
            : "mend the Java there, or check the arguments that the project file gives it");
    }

    /** Warns once for each place, and returns the message. */
    static String warn(String what, Throwable thrown) {
        String message = what + " threw " + describe(thrown);
        if (WARNED.add(what + place(thrown.getStackTrace()))) {
            Outbox.add("warning", message);
        }
        return message;
    }

    /** Ends the run even if the project's Java catches the exception, since its result would be wrong. */
    static RuntimeException unsupported(String what, String help) {
        RuntimeException error = new UnsupportedOperationException(what);
        String place = place(error.getStackTrace());
        Outbox.add("error", "the project's Java uses " + what + place + ", which Tertulia cannot serve", help);
        return error;
    }
}
