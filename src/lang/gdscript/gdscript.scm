; Declarations
(class_definition name: (_) @name extends: (_ (_) @base)? body: (_) @body) @declare.class
(function_definition name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type
  body: (_)? @body) @declare.function
(constructor_definition "_init" @name parameters: (_ (_)* @parameter) body: (_)? @body)
  @declare.constructor
(signal_statement name: (_) @name) @declare.property
(enum_definition name: (_) @name body: (_) @body) @declare.enum
(enumerator left: (_) @name right: (_)? @value) @declare.variant
(const_statement name: (_) @name type: (_)? @type value: (_)? @value) @declare.constant
[(variable_statement name: (_) @name type: (_)? @type value: (_)? @value setget: (_)? @body)
 (export_variable_statement name: (_) @name type: (_)? @type value: (_)? @value)
 (onready_variable_statement name: (_) @name type: (_)? @type value: (_)? @value)] @declare.variable
(annotation (identifier) @name) @decorator
[(attribute) (extends_statement)] @special
(call (identifier) @text arguments: (_ (string) @name) (#any-of? @text "preload" "load")) @special
[(class_name_statement) (inferred_type)] @skip

; Parameters
[(typed_parameter (_) @name type: (_) @type) (default_parameter (_) @name value: (_) @value)
 (typed_default_parameter (_) @name type: (_) @type value: (_) @value)] @parameter

; Statements
(body) @block
(for_statement left: (_) @target type: (_)? @type right: (_) @value body: (_) @body) @each
[(assignment left: (_) @target right: (_) @value)
 (augmented_assignment left: (_) @target right: (_) @value)] @assign
(return_statement (_)? @value) @return

; Expressions and types
(identifier) @identifier
(call (_) @callee arguments: (_ (_)* @argument)) @call
(lambda parameters: (_ (_)* @parameter) body: (_) @body) @lambda
(binary_operator left: (_) @value "as" right: (_) @type) @cast
(subscript (_) @object arguments: (_ (_)* @argument)) @index
[(type (_) @value) (parenthesized_expression (_) @value) (await_expression (_) @value)] @same
[(string) (integer) (float) (true) (false) (array) (dictionary)] @primitive
(null) @nothing
