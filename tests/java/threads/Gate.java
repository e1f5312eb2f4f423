import jason.asSyntax.*;
import jason.environment.Environment;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;

public class Gate extends Environment {
    private final CountDownLatch opened = new CountDownLatch(1);

    @Override
    public boolean executeAction(String agent, Structure action) {
        try {
            if ("pass".equals(action.getFunctor())) {
                opened.await();
                Thread.sleep(300);
            } else if ("open".equals(action.getFunctor())) {
                opened.countDown();
            } else {
                new Timer().schedule(new TimerTask() {
                    @Override
                    public void run() {
                        addPercept(Literal.parseLiteral("bell"));
                    }
                }, 300);
            }
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }
}
