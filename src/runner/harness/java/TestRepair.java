package snapjudge;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import snapjudge.Compilation.Source;

/**
 * Compiles the tests against a student's classes. A method that does not compile gets a body that fails with the
 * compiler's message, and any other member that does not is taken out, so that the other tests still run.
 */
final class TestRepair {
    /** A failure's message starts with this if its test did not compile. */
    static final String PREFIX = "the test does not compile with this program: ";

    private static final int MOST_ROUNDS = 8;

    /** Why each member that was taken out did not compile, by its name. */
    private final Map<String, String> removed = new HashMap<>();
    /** The files whose methods have been allowed to throw. That is tried once, since it cannot help inside a lambda. */
    private final Set<String> allowedToThrow = new HashSet<>();
    String firstError;

    /** Null if the errors cannot all be removed. */
    Compilation compile(List<Source> sources, List<File> classPath) throws IOException {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            Compilation compilation = new Compilation(sources, classPath);
            if (compilation.run()) {
                return compilation;
            }
            Compilation parsing = new Compilation(sources, classPath);
            List<Source> repaired = new ArrayList<>();
            for (CompilationUnitTree unit : parsing.task.parse()) {
                Source source = sources.get(repaired.size());
                Repair repair = new Repair(unit, Trees.instance(parsing.task).getSourcePositions());
                List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>(compilation.errors());
                errors.removeIf(error -> error.getSource() != source);
                boolean onlyThrows = errors.stream().allMatch(error -> error.getCode().contains("unreported.exception"));
                if (!errors.isEmpty() && onlyThrows && allowedToThrow.add(source.path)) {
                    errors.forEach(error -> repair.allowToThrow(error.getPosition()));
                } else {
                    errors.forEach(error -> repair.remove(error.getPosition(), cause(error)));
                }
                repaired.add(new Source(source.path, repair.applyTo(source.text)));
            }
            sources = repaired;
        }
        return null;
    }

    private String cause(Diagnostic<? extends JavaFileObject> error) {
        String words = error.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
        String cause = removed.getOrDefault(words.replaceAll("^cannot find symbol symbol: \\w+ (\\w+).*", "$1"), words);
        firstError = firstError == null ? cause : firstError;
        return cause;
    }

    /** The edits to one file. */
    private final class Repair {
        private final CompilationUnitTree unit;
        private final SourcePositions positions;
        /** Each replacement by its start, with its end. */
        private final TreeMap<Integer, Map.Entry<Integer, String>> edits = new TreeMap<>();

        Repair(CompilationUnitTree unit, SourcePositions positions) {
            this.unit = unit;
            this.positions = positions;
        }

        private boolean holds(Tree tree, long at) {
            return tree != null && positions.getStartPosition(unit, tree) <= at && at < positions.getEndPosition(unit, tree);
        }

        private Tree memberAt(long at) {
            List<Tree> members = new ArrayList<>(unit.getImports());
            members.addAll(unit.getTypeDecls());
            Tree innermost = null;
            for (Tree found = among(members, at); found != null; ) {
                innermost = found;
                found = found instanceof ClassTree ? among(((ClassTree) found).getMembers(), at) : null;
            }
            return innermost;
        }

        /** A student's method may declare an exception that the solution's does not, as in `throws IOException`. */
        void allowToThrow(long at) {
            Tree member = memberAt(at);
            if (member instanceof MethodTree && ((MethodTree) member).getReturnType() != null) {
                int start = (int) positions.getStartPosition(unit, ((MethodTree) member).getBody());
                int end = (int) positions.getEndPosition(unit, ((MethodTree) member).getBody());
                edits.put(start, Map.entry(start, "{ try "));
                edits.put(end, Map.entry(end, " catch (Throwable $thrown) { throw snapjudge.Verdicts.rethrow($thrown); } }"));
            }
        }

        void remove(long at, String cause) {
            Tree innermost = memberAt(at);
            if (innermost instanceof MethodTree && holds(((MethodTree) innermost).getBody(), at)) {
                String message = (PREFIX + cause).replace("\\", "\\\\").replace("\"", "\\\"");
                // A test that expects an exception must not be able to catch this one and pass.
                replace(((MethodTree) innermost).getBody(), "{ throw snapjudge.Verdicts.doesNotCompile(\"" + message + "\"); }");
            } else if (innermost != null) {
                removed.putIfAbsent(nameOf(innermost), cause);
                replace(innermost, "");
            }
        }

        private Tree among(List<? extends Tree> trees, long at) {
            return trees.stream().filter(tree -> holds(tree, at)).findFirst().orElse(null);
        }

        private void replace(Tree tree, String text) {
            int end = (int) positions.getEndPosition(unit, tree);
            edits.putIfAbsent((int) positions.getStartPosition(unit, tree), Map.entry(end, text));
        }

        /** Every line keeps its number. */
        String applyTo(String text) {
            StringBuilder edited = new StringBuilder();
            int copied = 0;
            for (Map.Entry<Integer, Map.Entry<Integer, String>> edit : edits.entrySet()) {
                if (edit.getKey() >= copied) {
                    edited.append(text, copied, edit.getKey()).append(edit.getValue().getValue());
                    copied = edit.getValue().getKey();
                    edited.append(text.substring(edit.getKey(), copied).replaceAll("[^\n]", ""));
                }
            }
            return edited.append(text, copied, text.length()).toString();
        }
    }

    private static String nameOf(Tree member) {
        if (member instanceof VariableTree) {
            return ((VariableTree) member).getName().toString();
        }
        if (member instanceof MethodTree) {
            return ((MethodTree) member).getName().toString();
        }
        return member instanceof ClassTree ? ((ClassTree) member).getSimpleName().toString() : "";
    }
}
