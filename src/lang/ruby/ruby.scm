; Declarations
[(class name: (scope_resolution)) (module name: (scope_resolution)) (singleton_class)
 (block_argument (simple_symbol))] @special
(assignment left: (constant) @name right: (call receiver: (constant) @text method: (_) @callee
  arguments: (_ (_)* @also)? block: (_ body: (_) @body)?
  (#any-of? @text "Struct" "Class" "Data") (#any-of? @callee "new" "define"))) @declare.class
(class name: (_) @name superclass: (_ (_) @base)? body: (_)? @body) @declare.class
(module name: (_) @name body: (_)? @body) @declare.namespace
[(method name: (_) @name parameters: (_ (_)* @parameter)? body: (_)? @body)
 (singleton_method name: (_) @name parameters: (_ (_)* @parameter)? body: (_)? @body)]
   @declare.function
(call !receiver method: (_) @name arguments: (_ (_)* @argument)
  (#any-of? @name "require" "require_relative" "autoload" "attr_reader" "attr_accessor"
  "attr_writer" "extend")) @special
(call !receiver method: (_) @name block: (_ body: (_) @body) (#eq? @name "class_methods")) @special
[(identifier (#eq? @text "new")) (call !receiver method: (_) @name arguments: (_ (_)* @argument)?
   (#eq? @name "new"))] @special
(call !receiver method: (_) @text arguments: (_ (_)* @base) (#any-of? @text "include" "prepend"))
  @mixin

; Parameters
[(optional_parameter name: (_) @name value: (_) @value)
 (keyword_parameter name: (_) @name value: (_)? @value)
 (block_parameter name: (_)? @name)] @parameter
[(splat_parameter name: (_)? @name) (hash_splat_parameter name: (_)? @name)] @rest

; Statements
[(body_statement) (block_body) (then) (else) (begin) (parenthesized_statements)] @block
(assignment left: (_) @target right: (_) @value) @assign
(operator_assignment left: (_) @target "||=" right: (_) @value) @assign
(operator_assignment left: (_) @target right: (_) @value) @update
(for pattern: (_) @target value: (_ (_) @value) body: (_) @body) @each
(exception_variable (_) @target) @bind
(return (argument_list (_) @value)?) @return

; Expressions
[(identifier) (constant)] @identifier
(instance_variable) @field
(scope_resolution scope: (_) @object name: (_) @name) @member
(scope_resolution name: (_) @name) @global
(call receiver: (_) @callee method: (_) @text arguments: (_ (_)* @argument)? block: (_)? @argument
  (#eq? @text "new")) @new
(call method: (super) arguments: (_ (_)* @also)? block: (_)? @also) @same
(call receiver: (_)? @object method: (_) @name arguments: (_ (_)* @argument)? block: (_)? @argument)
  @call
[(block parameters: (_ (_)* @parameter)? body: (_)? @body)
 (do_block parameters: (_ (_)* @parameter)? body: (_)? @body)
 (lambda parameters: (_ (_)* @parameter)? body: (_ body: (_)? @body))] @lambda
[(conditional condition: (_) @also consequence: (_) @value alternative: (_) @value)
 (if condition: (_) @also consequence: (_)? @value alternative: (_)? @value)
 (binary left: (_) @value "||" right: (_) @value)] @either
(left_assignment_list (_)* @value) @tuple
(self) @this
[(string) (simple_symbol) (integer) (float) (true) (false) (regex) (array) (hash) (string_array)
 (symbol_array)] @primitive
(nil) @nothing
