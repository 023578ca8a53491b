#!/usr/bin/env node
// Print the imports and calls of a TypeScript tree, as the type checker resolves them. See docs/accuracy.md.
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

/** @typedef {ts.Node & Record<string, any>} Node  A node whose parts are read without asking for its kind first. */

if (process.argv.length !== 3 || !fs.existsSync(path.join(process.argv[2], "tsconfig.json"))) {
  console.error("usage: typescript.mjs DIR   (DIR holds a tsconfig.json)");
  process.exit(2);
}
const root = fs.realpathSync(process.argv[2]);
const json = ts.readConfigFile(path.join(root, "tsconfig.json"), ts.sys.readFile).config;
const config = ts.parseJsonConfigFileContent(json, ts.sys, root);
// Left alone, the checker would pick up any @types folder above DIR.
const options = { ...config.options, typeRoots: [path.join(root, "node_modules/@types")] };
const program = ts.createProgram(config.fileNames, options);
const checker = program.getTypeChecker();

/** @param {Node} node */
const pathOf = (node) => path.relative(root, node.getSourceFile().fileName);
/** @param {Node} node */
const inRepo = (node) => !/^\.\.\/|(^|\/)node_modules\//.test(pathOf(node));
/** @param {Node} node */
const lineAt = (node, at = node.getStart()) => node.getSourceFile().getLineAndCharacterOfPosition(at).line + 1;
/** @type {(symbol: ts.Symbol | undefined) => Node[]} */
const declsOf = (symbol) => symbol?.declarations ?? [];
/** @param {Node} node */
const isName = (node) => ts.isMemberName(node) || node.kind === ts.SyntaxKind.SuperKeyword;
/** @param {Node} node */
const nameToken = (node) => (ts.isPropertyAccessExpression(node) ? node.name : node);
const files = program.getSourceFiles().filter((f) => inRepo(f) && !f.fileName.endsWith(".json"));
files.sort((a, b) => (a.fileName < b.fileName ? -1 : 1));

/**
 * @param {Node} node
 * @param {(node: Node) => unknown} visit
 */
function walk(node, visit) {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
}

/**
 * @param {Node} node
 * @returns {Node}
 */
function unwrap(node, casts = true) {
  const wrapper = ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) || ts.isSatisfiesExpression(node);
  return wrapper || (casts && ts.isAssertionExpression(node)) ? unwrap(node.expression, casts) : node;
}

// An imported type may share its name, and so its symbol, with a function declared here.
/** @param {ts.Symbol} symbol */
const isAlias = (symbol) => (symbol?.flags & (ts.SymbolFlags.Alias | ts.SymbolFlags.Value)) === ts.SymbolFlags.Alias;
/** @param {ts.Symbol} symbol */
const unalias = (symbol) => (isAlias(symbol) ? checker.getAliasedSymbol(symbol) : symbol);
/** @param {Node} node */
const symbolAt = (node) => unalias(checker.getSymbolAtLocation(nameToken(node)));

/**
 * A parameter, a part of a parameter's inline type, or a binding inside a function or block.
 * @param {Node} decl
 */
function isLocal(decl) {
  if (ts.isParameterPropertyDeclaration(decl, decl.parent)) return false;
  if (ts.findAncestor(decl, ts.isParameter) || ts.isFunctionExpression(decl)) return true;
  const binds = [ts.isVariableDeclaration, ts.isBindingElement, ts.isFunctionDeclaration, ts.isClassDeclaration];
  return binds.some((is) => is(decl)) && !!ts.findAncestor(decl.parent, (n) => ts.isBlock(n) || ts.isFunctionLike(n));
}

/**
 * True when `node` is, or hangs off, an import of a package that is not installed.
 * @param {Node} node
 */
function isForeign(node) {
  if (ts.isPropertyAccessExpression(node)) return isForeign(node.expression);
  const decl = declsOf(checker.getSymbolAtLocation(node))[0];
  /** @type {Node} */
  const from = decl && ts.findAncestor(decl, ts.isImportDeclaration)?.moduleSpecifier;
  return !!from && !from.text.startsWith(".") && !checker.getSymbolAtLocation(from);
}

/**
 * What `const a = b`, `{ a: b }`, `{ a }` or `const { a } = b` stands for.
 * @param {Node} decl
 * @returns {Node[]}
 */
function valuesOf(decl, depth = 0) {
  const value = decl.initializer && unwrap(decl.initializer);
  let symbol;
  if (ts.isShorthandPropertyAssignment(decl)) symbol = unalias(checker.getShorthandAssignmentValueSymbol(decl));
  else if (ts.isBindingElement(decl))
    symbol = unalias(checker.getTypeAtLocation(decl.parent).getProperty((decl.propertyName ?? decl.name).getText()));
  else if (ts.isExportAssignment(decl)) symbol = symbolAt(unwrap(decl.expression));
  else if (value && isName(nameToken(value))) symbol = symbolAt(value);
  return depth > 4 ? [] : declsOf(symbol).flatMap((d) => [d, ...valuesOf(d, depth + 1)]);
}

// Member declaration -> the members that override or implement it, and the signatures it implements.
const relatives = new Map();
/**
 * @param {Node} decl
 * @param {Node} other
 */
const relate = (decl, other) => relatives.set(decl, [...(relatives.get(decl) ?? []), other]);
/** @param {ts.Type} type */
function supertypes(type, seen = new Set()) {
  for (const clause of declsOf(type.symbol).flatMap((d) => d.heritageClauses ?? []))
    for (const base of clause.types.map(checker.getTypeAtLocation))
      if (!seen.has(base)) supertypes(base, seen.add(base));
  return seen;
}
/** @param {Node} node */
function noteRelatives(node) {
  let bases;
  if (ts.isClassLike(node)) bases = [...supertypes(checker.getTypeAtLocation(node))];
  else if (ts.isObjectLiteralExpression(node)) bases = [checker.getContextualType(node)?.getNonNullableType()];
  else return;
  for (const member of ts.isClassLike(node) ? node.members : node.properties)
    for (const decl of bases.flatMap((base) => declsOf(member.name && base?.getProperty(member.name.getText())))) {
      relate(decl, member);
      if (!decl.body && ts.isTypeElement(decl)) relate(member, decl);
    }
}

/**
 * The type of `node` from `this`, annotations, casts and `new` alone: no inference, generics or narrowing.
 * @param {Node} node
 * @returns {ts.Type | undefined}
 */
function declaredType(node, depth = 0) {
  node = unwrap(node, false);
  if (depth > 40) return undefined;
  if (ts.isAssertionExpression(node)) return checker.getTypeFromTypeNode(node.type);
  if (ts.isAwaitExpression(node)) {
    const promise = declaredType(node.expression, depth + 1);
    return promise && checker.getAwaitedType(promise);
  }
  if (isThis(node) || isStatic(node) || ts.isNewExpression(node) || ts.isObjectLiteralExpression(node))
    return checker.getTypeAtLocation(node);
  const called = ts.isCallExpression(node);
  const named = called ? unwrap(node.expression) : node;
  if (ts.isPropertyAccessExpression(named) && !isDeclared(named, depth + 1)) return undefined;
  /** @type {Node} */
  const decl = ts.isCallExpression(node) ? checker.getResolvedSignature(node)?.declaration : declsOf(symbolAt(named))[0];
  if (decl?.type?.kind === ts.SyntaxKind.ThisType && named.expression) return declaredType(named.expression, depth + 1);
  if (decl?.type) return checker.getTypeFromTypeNode(decl.type);
  return decl?.initializer && !ts.isBindingElement(decl) ? declaredType(decl.initializer, depth + 1) : undefined;
}
/** @param {Node} access */
function isDeclared(access, depth = 0) {
  const type = declaredType(access.expression, depth)?.getNonNullableType();
  const member = type && unalias(checker.getApparentType(type).getProperty(access.name.text));
  return ts.isPrivateIdentifier(access.name)
    ? !!type
    : declsOf(member).some((d) => declsOf(symbolAt(access)).includes(d));
}
/** @param {Node} node */
const isThis = (node) => node.kind === ts.SyntaxKind.ThisKeyword || node.kind === ts.SyntaxKind.SuperKeyword;
/** @param {Node} node */
const isStatic = (node) =>
  ts.isMemberName(nameToken(node)) && !!(symbolAt(node)?.flags & (ts.SymbolFlags.ValueModule | ts.SymbolFlags.Class));

/** @param {Node} access */
function receiverOf(access) {
  const receiver = unwrap(access.expression, false);
  return isThis(receiver) ? "this" : isStatic(receiver) ? "static" : isDeclared(access) ? "declared" : "inferred";
}

/** @param {Node[]} decls */
function describe(decls) {
  return [...new Set(decls)].filter(inRepo).map((decl) => {
    const whole =
      ts.isVariableDeclaration(decl) || ts.isBindingElement(decl) ? ts.findAncestor(decl, ts.isStatement) : decl;
    /** @type {Node} */
    const name = ts.getNameOfDeclaration(/** @type {ts.Declaration} */ (decl));
    const isFunction = ts.isFunctionLike(decl) || (decl.initializer && ts.isFunctionLike(unwrap(decl.initializer)));
    const isSignature = ts.isTypeElement(decl) || ts.isInterfaceDeclaration(decl) || ts.isTypeAliasDeclaration(decl);
    return {
      file: pathOf(decl),
      name: name ? (name.text ?? name.getText()) : "default",
      start: lineAt(whole),
      end: lineAt(whole, whole.getEnd()),
      kind: ts.isClassLike(decl)
        ? "class"
        : !decl.body && isSignature
          ? "signature"
          : isFunction
            ? "function"
            : "value",
    };
  });
}

/**
 * @param {Node} node
 * @param {Node} callee
 * @param {string} form
 */
function callRecord(node, callee, form) {
  const token = nameToken(callee);
  const name = token.getText();
  /** @type {Record<string, unknown>} */
  const site = {
    type: "call",
    file: pathOf(node),
    line: lineAt(token),
    exprLine: lineAt(node),
    name,
    form,
    targets: [],
  };
  if (form === "jsx" && ts.isIdentifier(callee) && /^[a-z]/.test(name)) return site;

  // For `super(...)` the checker names the constructor's owner, which may be a distant ancestor.
  const base = name === "super" && ts.findAncestor(node, ts.isClassLike)?.heritageClauses?.[0].types[0].expression;
  const decls = declsOf(symbolAt(base || callee));
  if (!decls.length) return isForeign(base || callee) ? site : { ...site, unknown: true };

  const shared = decls.filter((d) => inRepo(d) && !isLocal(d));
  site.targets = describe(shared.flatMap((d) => [d, ...valuesOf(d)]));
  const neutral = decls.filter(isLocal).flatMap((d) => [d, ...valuesOf(d)]);
  if (form === "member" && callee.expression.kind !== ts.SyntaxKind.SuperKeyword)
    neutral.push(...shared.flatMap((d) => relatives.get(d) ?? []).flatMap((d) => [d, ...valuesOf(d)]));
  if (form === "new" || base) neutral.push(...declsOf(checker.getTypeAtLocation(callee).symbol).filter(ts.isClassLike));
  if (form === "member" && shared.length) site.receiver = receiverOf(callee);
  const others = describe(neutral.filter((d) => !shared.includes(d)));
  return others.length ? { ...site, neutral: others } : site;
}

/**
 * @param {Node} node
 * @returns {[Node?, string?]}
 */
function calleeOf(node) {
  if (ts.isJsxOpeningLikeElement(node)) return [node.tagName, "jsx"];
  if (ts.isNewExpression(node)) return [unwrap(node.expression), "new"];
  if (!ts.isCallExpression(node) && !ts.isTaggedTemplateExpression(node)) return [];
  const callee = unwrap(ts.isCallExpression(node) ? node.expression : node.tag);
  return [callee, ts.isPropertyAccessExpression(callee) ? "member" : "plain"];
}

/** @param {Node} node */
function specifierOf(node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isExternalModuleReference(node)) return node.expression;
  if (ts.isImportTypeNode(node)) return /** @type {Node} */ (node.argument).literal;
  const loads = ts.isCallExpression(node) && /^(import|require)$/.test(node.expression.getText());
  return loads ? node.arguments[0] : undefined;
}

/**
 * @param {Node} specifier
 * @param {ts.SourceFile} file
 */
function moduleFile(specifier, file) {
  const found = ts.resolveModuleName(specifier.text, file.fileName, options, ts.sys).resolvedModule;
  if (found) return program.getSourceFile(found.resolvedFileName);
  return declsOf(checker.getSymbolAtLocation(specifier))
    .find((d) => d.name?.text === specifier.text)
    ?.getSourceFile();
}

/**
 * The files that declare the names an import or export statement lists.
 * @param {Node} statement
 */
function originsOf(statement) {
  /** @type {Node[]} */
  const decls = [];
  walk(statement, (node) => ts.isIdentifier(node) && decls.push(...declsOf(symbolAt(node))));
  return decls.filter(inRepo).map(pathOf);
}

for (const file of files) walk(file, noteRelatives);
for (const file of files) {
  /** @type {object[]} */
  const records = [{ type: "file", path: pathOf(file) }];
  const imported = new Map();
  walk(file, (node) => {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier)) {
      const target = moduleFile(specifier, file);
      if (target && target !== file && inRepo(target))
        imported.set(pathOf(target), [...(imported.get(pathOf(target)) ?? []), ...originsOf(node)]);
    }
    const [callee, form] = calleeOf(node);
    if (callee && isName(nameToken(callee))) records.push(callRecord(node, callee, form));
  });
  for (const [to, origins] of imported)
    records.push({ type: "import", from: pathOf(file), to, through: [...new Set(origins)].filter((p) => p !== to) });
  console.log(records.map((record) => JSON.stringify(record)).join("\n"));
}
