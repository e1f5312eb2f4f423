package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class Half extends DefaultArithFunction {
    @Override
    public String getName() {
        return "my.half";
    }

    @Override
    public boolean checkArity(int arity) {
        return arity == 1;
    }

    @Override
    public double evaluate(TransitionSystem ts, Term[] args) throws Exception {
        return ((NumberTerm) args[0]).solve() / 2;
    }
}
