package snapjudge;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * Decides, as a program is compiled, whether its tests may share a JVM. They may if it uses only parts of the library
 * that keep nothing from one class loader to the next, and that behave the same in any JVM. That rules out threads,
 * reflection, clocks, random numbers, system properties and the default locale.
 */
final class SharingCheck extends TreePathScanner<Void, Void> implements TaskListener {
    /** Patterns for `package.Class#member`. A class that a program can extend is either open as a whole or not at all. */
    private static final Pattern OPEN = Pattern.compile(String.join("|",
            "java\\.lang\\.(Object|Enum|Record|String(Builder|Buffer)?|AbstractStringBuilder|CharSequence|Character|Boolean"
                    + "|Byte|Short|Integer|Long|Float|Double|Number|(Strict)?Math|Comparable|Iterable|Runnable|AutoCloseable"
                    + "|Appendable|Throwable|(Assertion)?Error)#.*",
            "java\\.lang\\.System#(in|out|err|setIn|setOut|exit|arraycopy|lineSeparator)",
            "java\\.lang\\.Class#get(Simple)?Name",
            "java\\.(lang|util|io)\\.\\w*Exception#.*",
            "java\\.math\\.\\w+#.*",
            "java\\.text\\.((Decimal|Number)?Format|DecimalFormatSymbols)#.*",
            "java\\.util\\.((Abstract|Sequenced)?Collections?|(Abstract|Array|Linked|AbstractSequential)?List|(Array)?Deque"
                    + "|(Abstract|Priority)?Queue|(Abstract|Hash|LinkedHash|Tree|Enum|Sorted|Navigable|Sequenced)?(Map|Set)"
                    + "|(Abstract)?Map\\.\\w*Entry|Stack|Vector|BitSet|(List)?Iterator|Comparator|Arrays|Objects|Optional\\w*"
                    + "|Scanner|StringJoiner|StringTokenizer|\\w+SummaryStatistics)#.*",
            "java\\.util\\.Locale#(ROOT|ENGLISH|US|UK)",
            "java\\.util\\.(function|regex)\\.\\w+#.*",
            "java\\.util\\.stream\\.((Base|Int|Long|Double)?Stream|Collectors)#.*",
            "java\\.io\\.((Buffered|ByteArray|Data|File|Filter)?(In|Out)putStream|Data(In|Out)put|Print(Stream|Writer)|File"
                    + "|(Buffered|File|String|InputStream|OutputStream)?(Reader|Writer)|StreamTokenizer|Closeable|Flushable)#.*",
            "java\\.nio\\.charset\\.StandardCharsets#.*",
            "java\\.nio\\.file\\.(Paths#get|Path#of)",
            "java\\.nio\\.file\\.Files#(exists|lines|read(AllBytes|AllLines|String)|write(String)?|newBuffered(Reader|Writer))"));

    /** Names that are refused in any class, since a program's own interface could declare one that its class inherits. */
    private static final Pattern CLOSED_NAMES = Pattern.compile(
            "parallel\\w*|\\w+Concurrent\\w*|wait|finalize|intern|getStackTrace|getChannel|deleteOnExit|lastModified|get\\w+Space");

    private static final Pattern CLOSED = Pattern.compile(String.join("|",
            "java\\.lang\\.(Object|Enum)#hashCode",
            "java\\..*#(random|shuffle|createTempFile|toUnmodifiable(Set|Map))",
            "java\\.lang\\.(Boolean#getBoolean|Integer#getInteger|Long#getLong)",
            "java\\.util\\.(Set|Map)#(of|ofEntries|copyOf)"));

    /** Contest templates ask for these, and the shared JVM has the same values. */
    private static final List<String> OPEN_PROPERTIES = List.of("\"ONLINE_JUDGE\"", "\"line.separator\"");

    private static final Pattern ORDERED = Pattern.compile("java\\.util\\.(LinkedHash|Tree|Enum|Sorted|Navigable)(Map|Set)");
    private static final Pattern HASHED_BY_VALUE = Pattern.compile(
            "java\\.(lang\\.(String|Character|Boolean|Byte|Short|Integer|Long|Float|Double)|math\\.Big\\w+)");
    private static final Pattern HASHED_BY_ITEMS = Pattern.compile("java\\.util\\.(\\w*List|\\w*Set|\\w*Map\\.\\w*Entry)");

    private final JavacTask task;
    private final Trees trees;
    boolean mayShare = true;

    SharingCheck(JavacTask task) {
        this.task = task;
        trees = Trees.instance(task);
        task.addTaskListener(this);
    }

    @Override
    public void finished(TaskEvent event) {
        if (event.getKind() == TaskEvent.Kind.ANALYZE && mayShare) {
            try {
                mayShare = !nameOf(event.getTypeElement()).startsWith("snapjudge.");
                scan(trees.getPath(event.getTypeElement()), null);
            } catch (RuntimeException unexpected) {
                // The tree of a program with errors may lack anything.
                mayShare = false;
            }
        }
    }

    @Override
    public Void scan(Tree tree, Void nothing) {
        if (tree != null && mayShare) {
            mayShare = isHarmless(new TreePath(getCurrentPath(), tree));
            super.scan(tree, nothing);
        }
        return null;
    }

    private boolean isHarmless(TreePath path) {
        switch (path.getLeaf().getKind()) {
            case IDENTIFIER:
            case MEMBER_SELECT:
            case METHOD:
                return mayUse(path);
            case NEW_CLASS:
                return mayUse(path) && hasAFixedOrder(trees.getTypeMirror(path), new HashSet<>());
            case MEMBER_REFERENCE:
                // With `HashSet::new`, the type of the keys may be written nowhere.
                return mayUse(path) && !nameOf(trees.getElement(path).getEnclosingElement()).matches("java\\.util\\.Hash\\w+");
            case METHOD_INVOCATION:
                String method = trees.getElement(path).getSimpleName().toString();
                return method.matches("keySet|entrySet") || hasAFixedOrder(trees.getTypeMirror(path), new HashSet<>());
            default:
                return true;
        }
    }

    private boolean mayUse(TreePath path) {
        Element member = trees.getElement(path);
        if (member == null || !(member instanceof ExecutableElement || member.getKind().isField())) {
            return true;
        }
        String name = member.getSimpleName().toString();
        if (member instanceof ExecutableElement && CLOSED_NAMES.matcher(name).matches()) {
            return false;
        }
        // The trace has the frames of the shared JVM's own code, so it may go only to standard error.
        if (name.equals("printStackTrace") && member instanceof ExecutableElement) {
            return ((ExecutableElement) member).getParameters().isEmpty();
        }
        String use = nameOf(member.getEnclosingElement()) + "#" + name;
        if (use.equals("java.lang.System#getProperty")) {
            Tree call = path.getParentPath().getLeaf();
            List<? extends ExpressionTree> arguments =
                    call instanceof MethodInvocationTree ? ((MethodInvocationTree) call).getArguments() : List.of();
            return !arguments.isEmpty() && OPEN_PROPERTIES.contains(arguments.get(0).toString())
                    && ((MethodInvocationTree) call).getMethodSelect() == path.getLeaf();
        }
        return isOwn(member) || (OPEN.matcher(use).matches() && !CLOSED.matcher(use).matches());
    }

    /** The members of an array count as the program's own. */
    private boolean isOwn(Element element) {
        if (nameOf(element.getEnclosingElement()).equals("Array")) {
            return true;
        }
        ModuleElement module = task.getElements().getModuleOf(element);
        return module != null && module.isUnnamed();
    }

    private static String nameOf(Element element) {
        return element instanceof TypeElement ? ((TypeElement) element).getQualifiedName().toString() : "";
    }

    /** False if the type may hold a hash table whose keys are hashed by identity, since their order depends on the JVM. */
    private boolean hasAFixedOrder(TypeMirror type, Set<String> seen) {
        if (type.getKind() != TypeKind.DECLARED || !seen.add(type.toString())) {
            return true;
        }
        List<? extends TypeMirror> arguments = ((DeclaredType) type).getTypeArguments();
        String name = nameOf(((DeclaredType) type).asElement());
        if (name.matches("java\\.util\\.(Map|Set)") && (arguments.isEmpty() || !isHashedByValue(arguments.get(0), seen))) {
            return false;
        }
        return ORDERED.matcher(name).matches()
                || (arguments.stream().allMatch(argument -> hasAFixedOrder(argument, seen))
                        && task.getTypes().directSupertypes(type).stream().allMatch(parent -> hasAFixedOrder(parent, seen)));
    }

    private boolean isHashedByValue(TypeMirror type, Set<String> seen) {
        if (type.getKind() != TypeKind.DECLARED) {
            return type.getKind().isPrimitive();
        }
        Element declared = ((DeclaredType) type).asElement();
        List<? extends TypeMirror> arguments = ((DeclaredType) type).getTypeArguments();
        if (HASHED_BY_ITEMS.matcher(nameOf(declared)).matches()) {
            return !arguments.isEmpty() && arguments.stream().allMatch(argument -> isHashedByValue(argument, seen));
        }
        if (!isOwn(declared)) {
            return HASHED_BY_VALUE.matcher(nameOf(declared)).matches();
        }
        if (!seen.add("key " + type)) {
            return true;
        }
        List<? extends Element> members = declared.getEnclosedElements();
        return members.stream().anyMatch(member -> member.toString().equals("hashCode()"))
                && members.stream()
                        .filter(member -> member.getKind().isField() && !member.getModifiers().contains(Modifier.STATIC))
                        .allMatch(field -> isHashedByValue(field.asType(), seen));
    }
}
