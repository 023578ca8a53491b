// Print the imports and calls of a Java tree, as javac resolves them. See docs/accuracy.md.
//
//     java java.java DIR [JAR...]
//
// The target is the one overload that javac picks. `new T()` also accepts the class T. Method references are not sites.
// A call is unknown when it, its receiver or an argument has a type that is missing.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

class Truth {
    record Decl(String file, String name, long start, long end, String kind) {
        @Override
        public String toString() {
            return "{\"file\":\"%s\",\"name\":\"%s\",\"start\":%d,\"end\":%d,\"kind\":\"%s\"}".formatted(file, name, start, end, kind);
        }
    }

    static Path root;
    static JavacTask task;
    static Trees trees;
    static final Map<Element, Decl> decls = new HashMap<>();
    static final Map<Name, List<ExecutableElement>> methods = new HashMap<>();
    static final StringBuilder out = new StringBuilder();

    public static void main(String[] args) throws Exception {
        root = Path.of(args[0]).toRealPath();
        var compiler = ToolProvider.getSystemJavaCompiler();
        var manager = compiler.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
        var paths = Files.walk(root).filter(p -> p.toString().matches(".*(?<!module-info)\\.java")).sorted().toList();
        var jars = String.join(":", List.of(args).subList(1, args.length));
        var options = List.of("-proc:none", "-cp", jars, "-XDshould-stop.ifError=FLOW");
        task = (JavacTask) compiler.getTask(null, manager, error -> {}, options, null, manager.getJavaFileObjectsFromPaths(paths));
        trees = Trees.instance(task);
        var units = task.parse();
        task.analyze();
        units.forEach(unit -> new Declarations().scan(unit, null));
        units.forEach(unit -> new Sites().scan(unit, null));
        System.out.print(out);
    }

    abstract static class Scanner extends TreePathScanner<Void, Void> {
        CompilationUnitTree unit() { return getCurrentPath().getCompilationUnit(); }
        String file() { return root.relativize(Path.of(unit().getSourceFile().toUri())).toString(); }
        boolean written(Tree tree) { return trees.getSourcePositions().getEndPosition(unit(), tree) > 0; }
        long start(Tree tree) { return unit().getLineMap().getLineNumber(trees.getSourcePositions().getStartPosition(unit(), tree)); }
        long end(Tree tree) { return unit().getLineMap().getLineNumber(trees.getSourcePositions().getEndPosition(unit(), tree) - 1); }
        Element element(Tree tree) { return trees.getElement(new TreePath(getCurrentPath(), tree)); }
    }

    static class Declarations extends Scanner {
        void add(Tree tree, Object name, String kind) {
            if (written(tree)) decls.put(trees.getElement(getCurrentPath()), new Decl(file(), name.toString(), start(tree), end(tree), kind));
        }

        @Override
        public Void visitClass(ClassTree tree, Void v) {
            add(tree, tree.getSimpleName(), "class");
            return super.visitClass(tree, v);
        }

        @Override
        public Void visitMethod(MethodTree tree, Void v) {
            if (trees.getElement(getCurrentPath()) instanceof ExecutableElement method) {
                var name = method.getKind() == ElementKind.CONSTRUCTOR ? method.getEnclosingElement().getSimpleName() : tree.getName();
                add(tree, name, tree.getBody() == null ? "signature" : "function");
                methods.computeIfAbsent(tree.getName(), n -> new ArrayList<>()).add(method);
            }
            return super.visitMethod(tree, v);
        }

        @Override
        public Void visitVariable(VariableTree tree, Void v) {
            if (getCurrentPath().getParentPath().getLeaf().getKind() == Tree.Kind.RECORD) add(tree, tree.getName(), "value");
            return super.visitVariable(tree, v);
        }
    }

    static class Sites extends Scanner {
        static List<Decl> inside(Stream<? extends Element> elements) {
            return elements.map(decls::get).filter(Objects::nonNull).distinct().toList();
        }

        static boolean overrides(ExecutableElement a, ExecutableElement b) {
            return task.getElements().overrides(a, b, (TypeElement) a.getEnclosingElement());
        }

        boolean broken(Tree tree) {
            var type = trees.getTypeMirror(new TreePath(getCurrentPath(), tree));
            return type != null && type.getKind() == TypeKind.ERROR;
        }

        @Override
        public Void visitCompilationUnit(CompilationUnitTree tree, Void v) {
            out.append("{\"type\":\"file\",\"path\":\"%s\"}\n".formatted(file()));
            return super.visitCompilationUnit(tree, v);
        }

        @Override
        public Void visitImport(ImportTree tree, Void v) {
            var name = (MemberSelectTree) tree.getQualifiedIdentifier();
            var owner = tree.isStatic() || name.getIdentifier().contentEquals("*") ? name.getExpression() : name;
            var type = task.getElements().getTypeElement(owner.toString());
            var pack = task.getElements().getPackageElement(owner.toString());
            var found = inside(type != null ? Stream.of(type) : pack != null ? pack.getEnclosedElements().stream() : Stream.empty());
            var files = found.stream().map(Decl::file).filter(f -> !f.equals(file())).map(f -> '"' + f + '"').distinct().toList();
            if (!files.isEmpty()) {
                var format = "{\"type\":\"import\",\"from\":\"%s\",\"to\":%s,\"through\":%s}\n";
                out.append(format.formatted(file(), files.get(0), files.subList(1, files.size())));
            }
            return null;
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree tree, Void v) {
            var callee = tree.getMethodSelect();
            if (written(callee) && callee instanceof MemberSelectTree member) {
                var left = member.getExpression();
                var receiver = Set.of("this", "super").contains(left.toString()) ? "this" : element(left) instanceof TypeElement ? "static" : null;
                site(tree, callee, member.getIdentifier(), "member", receiver, element(callee), tree.getArguments());
            } else if (written(callee)) {
                site(tree, callee, callee.toString(), "plain", null, element(callee), tree.getArguments());
            }
            return super.visitMethodInvocation(tree, v);
        }

        @Override
        public Void visitNewClass(NewClassTree tree, Void v) {
            Tree type = tree.getIdentifier() instanceof ParameterizedTypeTree generic ? generic.getType() : tree.getIdentifier();
            if (written(type)) {
                var name = type instanceof MemberSelectTree member ? member.getIdentifier() : type.toString();
                var callee = tree.getClassBody() == null ? trees.getElement(getCurrentPath()) : element(type);
                site(tree, type, name, "new", null, callee, tree.getArguments());
            }
            return super.visitNewClass(tree, v);
        }

        void site(Tree whole, Tree named, Object name, String form, String receiver, Element callee, List<? extends Tree> arguments) {
            List<Element> targets = new ArrayList<>(), neutral = new ArrayList<>();
            var unknown = callee == null || callee.asType().getKind() == TypeKind.ERROR || arguments.stream().anyMatch(this::broken);
            if (!unknown) targets.add(callee);
            if (!unknown && callee instanceof ExecutableElement method) {
                var owner = method.getEnclosingElement();
                if (method.getKind() == ElementKind.CONSTRUCTOR) {
                    targets.add(owner);
                } else if (owner.getKind() == ElementKind.RECORD && !decls.containsKey(method)) { // an accessor
                    owner.getEnclosedElements().stream().filter(e -> e.getKind().isField() && e.getSimpleName().equals(name)).forEach(targets::add);
                } else {
                    methods.getOrDefault(method.getSimpleName(), List.of()).stream()
                        .filter(other -> overrides(other, method) || overrides(method, other)).forEach(neutral::add);
                }
            }
            var found = inside(targets.stream());
            out.append("{\"type\":\"call\",\"file\":\"%s\",\"line\":%d,\"exprLine\":%d,\"name\":\"%s\",\"form\":\"%s\",\"targets\":%s"
                .formatted(file(), end(named), start(whole), name, form, found));
            if (receiver != null && !found.isEmpty()) out.append(",\"receiver\":\"" + receiver + '"');
            if (!neutral.isEmpty()) out.append(",\"neutral\":" + inside(neutral.stream()));
            out.append(unknown ? ",\"unknown\":true}\n" : "}\n");
        }
    }
}
