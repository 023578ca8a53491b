; Declarations
(class_declaration declaration_kind: "extension" name: (_) @receiver
  (inheritance_specifier inherits_from: (_) @implements)* (type_constraints)? @also body: (_) @body)
  @extension
(class_declaration name: (_) @name (type_parameters (type_parameter)* @generic)?
  (inheritance_specifier inherits_from: (_) @base)* (type_constraints)? @also body: (_) @body)
  @declare.class
(protocol_declaration name: (_) @name (inheritance_specifier inherits_from: (_) @base)*
  body: (_) @body) @declare.interface
[(typealias_declaration (type_identifier) @name (type_parameters (type_parameter)* @generic)?
   "=" (type_modifiers)? (_) @type)
 (associatedtype_declaration (type_identifier) @name (user_type)? @type)] @declare.type
(enum_entry name: (simple_identifier)+ @name) @declare.variant
(attribute (user_type) @name @type (_)* @value) @decorator
[(import_declaration) (function_declaration) (protocol_function_declaration) (init_declaration)
 (deinit_declaration) (subscript_declaration) (property_declaration)
 (protocol_property_declaration)] @special
[(computed_setter (simple_identifier) @parameter (statements) @body)
 (willset_clause (simple_identifier) @parameter (statements) @body)
 (didset_clause (simple_identifier) @parameter (statements) @body)] @lambda
[(directive) (diagnostic) (availability_condition) (operator_declaration)
 (precedence_group_declaration) (statement_label)] @skip

; Parameters
(parameter name: (simple_identifier) @name ":" (parameter_modifiers)? (type_modifiers)? (_) @type
  "...") @rest
[(parameter name: (simple_identifier) @name ":" (parameter_modifiers)? (type_modifiers)? (_) @type)
 (lambda_parameter name: (simple_identifier) @name ":" (parameter_modifiers)? (_) @type)
 (lambda_parameter name: (simple_identifier) @name)] @parameter
(type_parameter (type_identifier) @name (_)? @type) @type_parameter
[(inheritance_constraint (identifier) @name (_) @type)
 (equality_constraint (identifier) @name (_) @type)] @bound

; Statements
[(statements) (function_body) (computed_property)] @block
(assignment target: (_) @target result: (_) @value) @assign
(control_transfer_statement "return" result: (_)? @value) @return
[(if_statement) (guard_statement) (while_statement) (for_statement) (switch_statement)
 (catch_block)] @special

; Expressions and types
[(simple_identifier) (type_identifier)] @identifier
[(user_type (#eq? @text "Void")) (nil_literal)] @nothing
(user_type (type_identifier)+ @name (type_arguments (_)* @type_argument)?) @path
(navigation_expression target: (_) @value suffix: (_ (_) @text) (#eq? @text "self")) @same
(navigation_expression target: (_) @object suffix: (_ (_) @name)) @member
[(call_expression) (constructor_expression) (macro_invocation) (lambda_literal)
 (prefix_expression operation: ".") (equality_expression) (ternary_expression)
 (nil_coalescing_expression) (array_literal) (tuple_expression)] @special
(value_argument name: (_) @name value: (_) @value) @keyword
(function_type params: (tuple_type element: (_)* @parameter) "->" (_) @type) @lambda
(as_expression expr: (_) @value (as_operator) (_) @type) @cast
(protocol_composition_type (_)* @value) @both
(array_type (_) @value) @list
(dictionary_type (_)* @value) @map
(tuple_type "," element: (_)* @value) @tuple
[(tuple_type element: (_) @value)
 (tuple_type_item ":" (parameter_modifiers)? (type_modifiers)? (_) @value)
 (tuple_type_item (parameter_modifiers)? (type_modifiers)? (_) @value)
 (type_annotation (type_modifiers)? (_) @value) (optional_type wrapped: (_) @value)
 (opaque_type (_) @value) (existential_type (_) @value) (metatype (_) @value)
 (value_argument value: (_) @value) (directly_assignable_expression (_) @value)
 (try_expression expr: (_) @value) (await_expression expr: (_) @value)
 (postfix_expression target: (_) @value) (prefix_expression target: (_) @value)] @same
(self_expression) @this
(super_expression) @super
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (integer_literal)
 (real_literal) (boolean_literal)] @primitive
