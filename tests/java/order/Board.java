import jason.asSyntax.*;
import jason.environment.Environment;

public class Board extends Environment {
    @Override
    public void init(String[] args) {
        System.out.println(String.join("|", args));
        addPercept("bob", Literal.parseLiteral("secret(7)"));
    }

    @Override
    public boolean executeAction(String agent, Structure action) {
        switch (action.getFunctor()) {
            case "post":
                for (Term percept : (ListTerm) action.getTerm(0)) {
                    addPercept(agent, (Literal) percept);
                }
                return true;
            case "share":
                addPercept(ASSyntax.createLiteral("shared", ASSyntax.createAtom("Upper case"), action.getTerm(0)));
                return true;
            case "wipe":
                clearPercepts(agent);
                return true;
            default:
                return false;
        }
    }

    @Override
    public void stop() {
        System.out.println("stopped");
        super.stop();
    }
}
