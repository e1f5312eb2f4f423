import jason.asSyntax.*;
import jason.environment.TimeSteppedEnvironment;

public class Turns extends TimeSteppedEnvironment {
    private int moves;

    @Override
    public synchronized boolean executeAction(String agent, Structure action) {
        moves++;
        return true;
    }

    @Override
    protected void updateAgsPercept() {
        clearPercepts();
        addPercept(ASSyntax.createLiteral("moves", ASSyntax.createNumber(moves)));
    }
}
