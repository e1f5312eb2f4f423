import jason.asSyntax.*;
import jason.environment.Environment;
import jason.runtime.*;

public class Nursery extends Environment {
    @Override
    public boolean executeAction(String agent, Structure action) {
        RuntimeServices services = getEnvironmentInfraTier().getRuntimeServices();
        try {
            if ("hatch".equals(action.getFunctor())) {
                Settings settings = new Settings();
                settings.addOption(Settings.INIT_BELS, "colour(red)");
                settings.addOption(Settings.INIT_GOALS, "greet");
                String name = services.createAgent("chick", "chick.asl", null, null, null, settings, null);
                addPercept(name, Literal.parseLiteral("warm"));
                services.startAgent(name);
            } else if ("cull".equals(action.getFunctor())) {
                return services.killAgent("chick", agent, 0);
            } else {
                services.stopMAS();
            }
            return true;
        } catch (Exception e) {
            return false;
        }
    }
}
