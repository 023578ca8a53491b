// Print the calls of a Kotlin tree, as the compiler's front end resolves them. See docs/accuracy.md.
//
//     java -cp KOTLIN_HOME/lib/kotlin-compiler.jar kotlin.java KOTLIN_HOME DIR [JAR_OR_SOURCE_FOLDER...]
//
// A constructor also accepts its class. Operators and callable references are not sites.
// A call is unknown when the compiler cannot settle it, as when a library is missing.

import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiNamedElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.*;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.model.*;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.types.error.ErrorUtils;

class Truth {
    static Path root;
    static BindingContext bindings;

    public static void main(String[] args) throws Exception {
        root = Path.of(args[1]).toRealPath();
        var environment = KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(), configuration(args), EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var files = environment.getSourceFiles().stream().filter(file -> !file.isScript()).toList();
        bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
            environment.getProject(), files, new NoScopeRecordCliBindingTrace(environment.getProject()),
            environment.getConfiguration(), environment::createPackagePartProvider).getBindingContext();
        for (var file : files.stream().filter(Truth::isInside).toList()) {
            System.out.println("{\"type\":\"file\",\"path\":\"%s\"}".formatted(path(file)));
            for (var call : PsiTreeUtil.findChildrenOfType(file, KtCallExpression.class)) site(call, call.getCalleeExpression());
            for (var infix : PsiTreeUtil.findChildrenOfType(file, KtBinaryExpression.class)) {
                if (infix.getOperationReference().getOperationSignTokenType() == null) site(infix, infix.getOperationReference());
            }
        }
        System.exit(0);
    }

    static CompilerConfiguration configuration(String[] args) {
        var configuration = new CompilerConfiguration();
        configuration.put(CommonConfigurationKeys.MODULE_NAME, "truth");
        configuration.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        configuration.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        for (var library : List.of("kotlin-stdlib", "kotlin-reflect", "kotlinx-coroutines-core-jvm")) {
            JvmContentRootsKt.addJvmClasspathRoot(configuration, Path.of(args[0], "lib", library + ".jar").toFile());
        }
        for (var given : List.of(args).subList(1, args.length)) {
            var file = new File(given).getAbsoluteFile();
            if (given.endsWith(".jar")) JvmContentRootsKt.addJvmClasspathRoot(configuration, file);
            else ContentRootsKt.addKotlinSourceRoot(configuration, file.getPath());
        }
        return configuration;
    }

    static void site(KtExpression call, KtExpression callee) {
        if (!(callee instanceof KtSimpleNameExpression name)) return;
        var resolved = CallUtilKt.getResolvedCall(call, bindings);
        var unknown = resolved == null || !resolved.getStatus().isSuccess() || ErrorUtils.isError(resolved.getResultingDescriptor());
        List<DeclarationDescriptor> targets = new ArrayList<>();
        if (!unknown) targets.add(resolved.getResultingDescriptor());
        if (!unknown && resolved instanceof VariableAsFunctionResolvedCall invoked) {
            targets.add(invoked.getVariableCall().getResultingDescriptor());
        }
        var form = call.getParent() instanceof KtQualifiedExpression chain && chain.getSelectorExpression() == call ? "member" : "plain";
        List<DeclarationDescriptor> neutral = new ArrayList<>();
        if (!unknown && targets.get(0) instanceof ConstructorDescriptor constructor) {
            targets.add(constructor.getConstructedClass());
            form = "new";
        } else if (!unknown && targets.get(0) instanceof FunctionDescriptor function) {
            neutral.addAll(DescriptorUtils.getAllOverriddenDescriptors(function));
        }
        var format = "{\"type\":\"call\",\"file\":\"%s\",\"line\":%d,\"exprLine\":%d,\"name\":\"%s\",\"form\":\"%s\",\"targets\":%s,\"neutral\":%s%s}";
        var line = line(name, name.getTextOffset());
        System.out.println(format.formatted(path(call), line, line, name.getReferencedName(), form,
            declarations(targets), declarations(neutral), unknown ? ",\"unknown\":true" : ""));
    }

    // What the compiler makes up, such as `copy`, has no declaration, and what is local is no target.
    static List<String> declarations(List<DeclarationDescriptor> descriptors) {
        return descriptors.stream()
            .flatMap(it -> it instanceof CallableMemberDescriptor member && !member.getKind().isReal()
                ? DescriptorUtils.getAllOverriddenDeclarations(member).stream() : Stream.of(it))
            .filter(it -> !(it instanceof CallableMemberDescriptor member) || member.getKind() == CallableMemberDescriptor.Kind.DECLARATION)
            .filter(it -> it instanceof MemberDescriptor && it.getContainingDeclaration() instanceof ClassOrPackageFragmentDescriptor)
            .map(it -> DescriptorToSourceUtils.getSourceFromDescriptor(it.getOriginal()))
            .filter(it -> it instanceof PsiNamedElement && isInside(it))
            .map(it -> "{\"file\":\"%s\",\"name\":\"%s\",\"start\":%d,\"end\":%d,\"kind\":\"%s\"}".formatted(
                path(it), ((PsiNamedElement) it).getName(), line(it, it.getTextOffset()), line(it, it.getTextRange().getEndOffset()),
                it instanceof KtClassOrObject ? "class" : "function"))
            .distinct().toList();
    }

    static Path absolute(PsiElement element) { return Path.of(element.getContainingFile().getVirtualFile().getPath()); }
    static boolean isInside(PsiElement element) { return absolute(element).startsWith(root); }
    static Path path(PsiElement element) { return root.relativize(absolute(element)); }
    static int line(PsiElement element, int offset) { return element.getContainingFile().getViewProvider().getDocument().getLineNumber(offset) + 1; }
}
