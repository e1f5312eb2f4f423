package tertulia;

import java.util.ArrayList;
import java.util.List;

/** The part of JSON that Tertulia sends: arrays, strings and numbers. The JDK has no reader. */
final class Json {
    /** Text that is JSON already. */
    record Raw(String text) { }

    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static List<?> read(String line) {
        return (List<?>) new Json(line).value();
    }

    private Object value() {
        int start = at;
        char first = text.charAt(at++);
        if (first == '"') {
            return string();
        }
        if (first != '[') {
            while (text.charAt(at) != ',' && text.charAt(at) != ']') {
                at++;
            }
            return Double.valueOf(text.substring(start, at));
        }
        List<Object> items = new ArrayList<>();
        while (text.charAt(at) != ']') {
            items.add(value());
            at += text.charAt(at) == ',' ? 1 : 0;
        }
        at++;
        return items;
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next != '\\') {
                out.append(next);
            } else if (text.charAt(at) == 'u') {
                out.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
                at += 5;
            } else {
                out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
        }
        return out.toString();
    }

    static void write(Object value, StringBuilder out) {
        if (value instanceof Raw raw) {
            out.append(raw.text());
        } else if (value instanceof String string) {
            quote(string, out);
        } else if (value instanceof List<?> items) {
            out.append('[');
            for (int i = 0; i < items.size(); i++) {
                write(items.get(i), out.append(i == 0 ? "" : ","));
            }
            out.append(']');
        } else {
            out.append(value);
        }
    }

    static StringBuilder quote(String string, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < string.length(); i++) {
            char next = string.charAt(i);
            if (next < ' ' || next == '"' || next == '\\') {
                out.append("\\u").append(Integer.toHexString(0x10000 + next), 1, 5);
            } else {
                out.append(next);
            }
        }
        return out.append('"');
    }
}
