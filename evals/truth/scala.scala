// Print the calls of a Scala 3 tree, as the compiler's typer resolves them. See docs/accuracy.md.
//
//     scalac -with-compiler -d OUT scala.scala
//     java -cp 'OUT:SCALA_HOME/lib/*' Truth DIR [SOURCE_FOLDER...]
//
// `Till(1)` accepts the class, its companion and the `apply` or the constructor that it runs. Symbolic operators, patterns, the
// arguments of a base class and a `def` that is used without arguments are not sites. Nor is a call with an error in it.

import dotty.tools.dotc.ast.tpd.*
import dotty.tools.dotc.core.Contexts.{Context, ctx}
import dotty.tools.dotc.core.Flags
import dotty.tools.dotc.core.Phases.Phase
import dotty.tools.dotc.core.Symbols.*
import dotty.tools.dotc.parsing.Parser
import dotty.tools.dotc.reporting.StoreReporter
import dotty.tools.dotc.typer.TyperPhase
import dotty.tools.dotc.util.SourceFile
import dotty.tools.dotc.{Compiler, Driver}
import java.nio.file.{Files, Path}
import scala.jdk.CollectionConverters.*

object Truth:
  def main(args: Array[String]): Unit =
    val folders = args.map(Path.of(_).toRealPath())
    val sources = folders.flatMap(Files.walk(_).iterator.asScala.map(_.toString).filter(_.endsWith(".scala"))).sorted
    val driver = new Driver:
      override def newCompiler(using Context) = new Compiler:
        override def phases = List(List(Parser()), List(TyperPhase()), List(Sites(folders.head)))
    val reporter = driver.process(Array("-usejavacp", "-experimental") ++ sources, StoreReporter(null), null)
    for error <- reporter.allErrors.reverse.take(10) do System.err.println(s"${error.pos}: ${error.message}")
    System.err.println(s"${reporter.errorCount} errors")

class Sites(root: Path) extends Phase:
  def phaseName = "sites"
  override def isRunnable(using Context) = true

  def run(using Context): Unit = for file <- path(ctx.source) do
    println(s"""{"type":"file","path":"$file"}""")
    val finder = new TreeTraverser:
      def traverse(tree: Tree)(using Context): Unit = tree match
        case template: Template =>
          template.parents.flatMap(termArgss).flatten.foreach(traverse)
          template.body.foreach(traverse)
        case call @ Apply(function, _) if !function.isInstanceOf[Apply] =>
          // An error leaves the parts of a call without types.
          if (call :: function :: funPart(call) :: call.args).forall(_.hasType) then site(file, call)
          traverseChildren(tree)
        case _ => traverseChildren(tree)
    finder.traverse(ctx.compilationUnit.tpdTree)

  def site(file: Path, call: Apply)(using Context): Unit =
    val callee = funPart(call)
    val written = callee match
      case Select(New(tpt), _) => stripTypeArguments(tpt)
      case Select(holder, name) if name.toString == "apply" && !isWritten(callee, "apply") => funPart(holder)
      case _ => callee
    val name = written match
      case reference: RefTree => reference.name.toString
      case _ => if callee.symbol.isConstructor then callee.symbol.owner.name.toString else ""
    val takesOnlyEvidence = call.fun.tpe.widen.isImplicitMethod
    // The typer passes the receiver of an extension method as its first argument.
    val onlyTakesReceiver = callee.symbol.is(Flags.ExtensionMethod) && !callee.symbol.paramSymss
      .filter(list => list.forall(it => it.isTerm && !it.isOneOf(Flags.GivenOrImplicit))).drop(1).nonEmpty
    // It also writes a call around a method that is passed as a function.
    val hasArguments = call.span.exists && written.span.exists && call.span != written.span || callee.symbol.is(Flags.ExtensionMethod)
    val behind = if isWritten(written, name) then ctx.source.content.iterator.drop(start(written, name) + name.length) else Iterator.empty
    val isBare = behind.find(_ != ' ').forall("),.}\r\n".contains(_))
    if name.matches("\\w+") && !isBare && hasArguments && !takesOnlyEvidence && !onlyTakesReceiver then
      val isUnknown = call.tpe.isErroneous || !callee.symbol.exists || call.args.exists(_.tpe.isErroneous)
      val named = if callee.symbol.isConstructor then callee.symbol.owner else written.symbol
      val holder = if callee.symbol.exists then callee.symbol.owner else NoSymbol
      val spelt = List(named, named.companionClass, holder, holder.companionClass).filter(_.name.toString.stripSuffix("$") == name)
      val meant = if written eq callee then List(callee.symbol) else spelt
      val targets = if isUnknown || declarations(meant).isEmpty then Nil else declarations(meant :+ callee.symbol)
      val neutral = if isUnknown then Nil else declarations(callee.symbol.allOverriddenSymbols.toList)
      val form = if named.isClass || named.is(Flags.Module) then "new" else if isMember(written) then "member" else "plain"
      val line = ctx.source.offsetToLine(start(written, name)) + 1
      val lists = s""""targets":[${targets.mkString(",")}],"neutral":[${neutral.mkString(",")}]"""
      val doubt = if isUnknown then ""","unknown":true""" else ""
      println(s"""{"type":"call","file":"$file","line":$line,"exprLine":$line,"name":"$name","form":"$form",$lists$doubt}""")

  def stripTypeArguments(tree: Tree): Tree = tree match
    case AppliedTypeTree(inner, _) => inner
    case _ => tree

  def isMember(tree: Tree)(using Context) = tree.span.start > 0 && tree.span.point > tree.span.start

  def start(tree: Tree, name: String)(using Context): Int =
    List(tree.span.end - name.length, tree.span.point).find(spells(_, name)).getOrElse(-1)

  def spells(at: Int, name: String)(using Context) = at >= 0 && String(ctx.source.content.slice(at, at + name.length)) == name

  def isWritten(tree: Tree, name: String)(using Context) = tree.span.exists && !tree.span.isZeroExtent && start(tree, name) >= 0

  // What the compiler makes up, such as `copy`, has no declaration, and what is local is no target.
  def declarations(symbols: List[Symbol])(using Context): List[String] =
    for
      symbol <- symbols.distinct
      if symbol.exists && symbol.span.exists && symbol.owner.isClass && !symbol.isOneOf(Flags.Synthetic | Flags.Exported)
      file <- path(symbol.source)
    yield
      val line = symbol.source.offsetToLine(symbol.span.point) + 1
      val name = if symbol.isConstructor then "this" else symbol.name.toString.stripSuffix("$")
      s"""{"file":"$file","name":"$name","start":$line,"end":$line,"kind":"${if symbol.isClass then "class" else "function"}"}"""

  def path(source: SourceFile): Option[Path] =
    Option.when(source.exists)(Path.of(source.path)).filter(_.startsWith(root)).map(root.relativize)
