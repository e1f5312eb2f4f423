package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class write extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        String me = ts.getAgArch().getAgName();
        ts.getAgArch().sendMsg(new Message("tell", me, args[0].toString(), args[1]));
        ts.getLogger().info("written");
        return true;
    }
}
