; Declarations
[(class_declaration name: (_) @name (type_parameters (_)* @generic)?
   [(class_body) (enum_class_body)]? @body)
 (object_declaration name: (_) @name (class_body)? @body)] @declare.class
(enum_entry (identifier) @name (value_arguments)? @value (class_body)? @body) @declare.variant
(type_alias type: (_) @name (type_parameters (_)* @generic)? "=" (_) @type) @declare.type
(function_declaration (type_parameters (_)* @generic)? name: (_) @name
  (function_value_parameters (parameter)* @parameter)
  [(user_type) (nullable_type) (function_type) (parenthesized_type) (non_nullable_type)]? @type
  (function_body (_) @body)?) @declare.function
(secondary_constructor "constructor" @name (function_value_parameters (parameter)* @parameter)
  (constructor_delegation_call)? @also (block)? @body) @declare.constructor
[(property_declaration (variable_declaration (identifier) @name (_)? @type) "=" (_) @value
   [(getter) (setter)]* @also)
 (property_declaration (variable_declaration (identifier) @name (_)? @type)
   [(property_delegate) @value (getter (function_body (_) @value)) (setter) @also]*)]
  @declare.variable
(property_declaration (multi_variable_declaration) @target "="? (_) @value) @bind
[(annotation (constructor_invocation (user_type) @name @type (value_arguments) @value))
 (annotation (user_type) @name @type)] @decorator
[(anonymous_initializer (block) @body)
 (getter (function_body (_) @body))
 (setter "(" (identifier) @parameter (function_body (_) @body))] @lambda
[(package_header) (import) (companion_object) (object_literal)] @special
[(file_annotation) (label) (shebang)] @skip

; Parameters
(parameter (identifier) @name (type_modifiers)? (_) @type) @parameter
[(class_parameter (identifier) @name (_) @type "=" (_) @value)
 (class_parameter (identifier) @name (_) @type)
 (variable_declaration (identifier) @name (_)? @type)] @parameter
(type_parameter (identifier) @name (_)? @type) @type_parameter
(type_constraint (identifier) @name (_) @type) @bound

; Statements
(block) @block
(assignment left: (_) @target right: (_) @value) @assign
[(return_expression "return" (_)? @value) (return_expression (identifier) (_)? @value)] @return
[(for_statement) (catch_block) (if_expression) (when_expression)] @special

; Expressions and types
(identifier (#eq? @text "null")) @nothing
(identifier (#any-of? @text "true" "false" "break" "continue")) @primitive
(identifier) @identifier
(user_type (#eq? @text "Unit")) @nothing
(user_type (identifier)+ @name (type_arguments (_)* @type_argument)?) @path
(navigation_expression (_) "::" (identifier) @text (#eq? @text "class")) @special
(navigation_expression (_) @object (identifier) @name) @member
(callable_reference (user_type) @object (identifier) @name) @member
[(call_expression) (lambda_literal) (string_literal) (multiline_string_literal)
 (binary_expression operator: ">" right: (lambda_literal))
 (this_expression (identifier))] @special
(constructor_invocation (user_type) @callee (value_arguments (_)* @argument)) @new
(constructor_delegation_call ["this" "super"] @callee (value_arguments (_)* @argument)) @call
(infix_expression (_) @object (identifier) @name (_) @argument) @call
(value_argument (identifier) @name "=" (_) @value) @keyword
[(function_type [(user_type) (nullable_type)] @receiver (function_type_parameters (_)* @parameter)
   (_) @type)
 (function_type (function_type_parameters (_)* @parameter) (_) @type)
 (anonymous_function (function_value_parameters (parameter)* @parameter)
   (function_body (_) @body)?)] @lambda
(as_expression left: (_) @value right: (_) @type) @cast
(index_expression (_) @object (_)* @argument) @index
(binary_expression left: (_) @value operator: "?:" right: (_) @value) @either
(binary_expression (_)* @value) @operation
; The grammar reads `!a.b` as `(!a).b`, so an operator in front must keep the type of its operand.
[(unary_expression argument: (_) @value) (value_argument (_) @value) (spread_expression (_) @value)
 (parenthesized_expression (_) @value) (parenthesized_type (_) @value)
 (callable_reference (identifier) @value) (property_delegate (_) @value)
 (nullable_type (type_modifiers)? (_) @value) (non_nullable_type (_) @value)
 (type_projection (variance_modifier)? (type_modifiers)? (_) @value)] @same
(multi_variable_declaration) @special
[(this_expression) "this"] @this
[(super_expression) "super"] @super
[(number_literal) (float_literal) (character_literal)] @primitive
