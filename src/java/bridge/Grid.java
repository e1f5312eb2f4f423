package tertulia;

import jason.environment.grid.GridWorldModel;
import jason.environment.grid.Location;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the environment's `GridWorldModel`, and reports what has changed in it. */
final class Grid {
    /** How many fields away from the environment the model may be. */
    private static final int FURTHEST = 3;

    private static GridWorldModel shown;
    private static int[][] cells;
    private static Location[] bodies;
    private static final Map<Integer, String> NAMES = new TreeMap<>();

    private Grid() { }

    static void draw(Object environment) throws ReflectiveOperationException {
        GridWorldModel model = find(environment, FURTHEST, Collections.newSetFromMap(new IdentityHashMap<>()));
        if (model == null) {
            return;
        }
        Field data = GridWorldModel.class.getDeclaredField("data");
        data.setAccessible(true);
        if (model != shown || cells.length != model.getWidth() || bodies.length != model.getNbOfAgs()) {
            shown = model;
            cells = new int[model.getWidth()][model.getHeight()];
            bodies = new Location[model.getNbOfAgs()];
            name(model.getClass(), environment.getClass());
            Outbox.add("grid", model.getWidth(), model.getHeight());
        }
        int[][] now = (int[][]) data.get(model);
        for (int x = 0; x < cells.length; x++) {
            for (int y = 0; y < cells[x].length; y++) {
                drawCell(x, y, now[x][y] & ~GridWorldModel.AGENT);
            }
        }
        for (int id = 0; id < bodies.length; id++) {
            Location place = model.getAgPos(id);
            if (place == null ? bodies[id] != null : !place.equals(bodies[id])) {
                bodies[id] = place == null ? null : new Location(place.x, place.y);
                Outbox.add("body", id, place == null ? null : List.of(place.x, place.y));
            }
        }
    }

    private static void drawCell(int x, int y, int objects) {
        for (int changed = objects ^ cells[x][y]; changed != 0; changed &= changed - 1) {
            int bit = Integer.lowestOneBit(changed);
            String kind = NAMES.getOrDefault(bit, "object " + bit);
            Outbox.add("cell", List.of(x, y), Integer.numberOfTrailingZeros(bit), kind, (objects & bit) != 0);
        }
        cells[x][y] = objects;
    }

    /** Models name the bit of each kind of object with a constant. */
    private static void name(Class<?>... owners) throws IllegalAccessException {
        NAMES.clear();
        NAMES.put(GridWorldModel.OBSTACLE, "obstacle");
        for (Class<?> owner : owners) {
            for (Field field : fields(owner)) {
                String name = field.getName();
                if (field.getType() == int.class && Modifier.isStatic(field.getModifiers())
                        && name.matches("[A-Z0-9_]+") && !name.matches(".*(SIZE|WIDTH|HEIGHT|MAX|NUM|COUNT).*")) {
                    NAMES.putIfAbsent(field.getInt(null), name.toLowerCase(java.util.Locale.ROOT));
                }
            }
        }
    }

    /** The fields that the project's own classes declare. */
    private static List<Field> fields(Class<?> owner) {
        List<Field> all = new ArrayList<>();
        for (Class<?> type = owner; !type.getModule().isNamed() && !type.getName().startsWith("jason.");
                type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                field.setAccessible(true);
                all.add(field);
            }
        }
        return all;
    }

    private static GridWorldModel find(Object from, int distance, Set<Object> seen) throws IllegalAccessException {
        if (from instanceof GridWorldModel model) {
            return model;
        }
        if (from == null || distance == 0 || !seen.add(from)) {
            return null;
        }
        List<Object> values = new ArrayList<>();
        for (Field field : fields(from.getClass())) {
            Object value = field.get(from);
            values.add(value instanceof GridWorldModel ? 0 : values.size(), value);
        }
        for (Object value : values) {
            GridWorldModel model = find(value, distance - 1, seen);
            if (model != null) {
                return model;
            }
        }
        return null;
    }
}
