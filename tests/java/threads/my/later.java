package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class later extends ConcurrentInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) {
        String key = suspendInt(ts, "later", 300);
        if (args.length > 0) {
            startInternalAction(ts, () -> {
                un.unifies(args[0], ASSyntax.createNumber(42));
                resumeInt(ts, key);
            });
        }
        return true;
    }

    @Override
    public void timeout(TransitionSystem ts, String key) {
        failInt(ts, key);
    }
}
