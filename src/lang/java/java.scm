; Declarations
(class_declaration name: (_) @name type_parameters: (_ (_)* @generic)? superclass: (_ (_) @base)?
  interfaces: (_ (_ (_)* @implements))? body: (_) @body) @declare.class
(record_declaration name: (_) @name type_parameters: (_ (_)* @generic)?
  parameters: (_ (_)* @parameter)
  interfaces: (_ (_ (_)* @implements))? body: (_) @body) @declare.class
(interface_declaration name: (_) @name type_parameters: (_ (_)* @generic)?
  (extends_interfaces (_ (_)* @base))?
  body: (_) @body) @declare.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @declare.interface
(enum_declaration name: (_) @name interfaces: (_ (_ (_)* @implements))? body: (_) @body)
  @declare.enum
(enum_constant name: (_) @name arguments: (_)? @value body: (_)? @body) @declare.variant
(method_declaration type_parameters: (_ (_)* @generic)? type: (_) @type name: (_) @name
  parameters: (_ (_)* @parameter)
  (throws)? @also body: (_)? @body) @declare.method
(annotation_type_element_declaration type: (_) @type name: (_) @name value: (_)? @value)
  @declare.method
[(constructor_declaration name: (_) @name parameters: (_ (_)* @parameter) body: (_) @body)
 (compact_constructor_declaration name: (_) @name body: (_) @body)] @declare.constructor
[(field_declaration type: (_) @type declarator: (_)+ @declarator)
 (constant_declaration type: (_) @type declarator: (_)+ @declarator)
 (local_variable_declaration type: (_) @type declarator: (_)+ @declarator)] @declare.variable
(variable_declarator name: (_) @name value: (_)? @value) @declarator
[(marker_annotation name: (_) @name @type) (annotation name: (_) @name @type arguments: (_) @value)]
   @decorator
(static_initializer (block) @body) @lambda
[(package_declaration) (import_declaration)] @special
[(module_declaration) (break_statement) (continue_statement) (receiver_parameter)] @skip

; Parameters
(formal_parameter type: (_) @type name: (_) @name) @parameter
(spread_parameter (modifiers)? (_) @type (variable_declarator name: (_) @name)) @rest
(type_parameter (type_identifier) @name (type_bound (_)* @type)?) @type_parameter

; Statements
[(block) (for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @block
(enhanced_for_statement type: (_) @type name: (_) @target value: (_) @value body: (_) @body) @each
[(resource type: (_) @type name: (_) @target value: (_) @value)
 (catch_formal_parameter (catch_type) @type name: (_) @target)
 (instanceof_expression left: (_) @also right: (_) @type name: (_)? @target)
 (type_pattern (_) @type (identifier) @target)
 (record_pattern_component (_) @type (identifier) @target)] @bind
(assignment_expression left: (_) @target right: (_) @value) @assign
(return_statement (_)? @value) @return

; Expressions and types
[(identifier) (type_identifier)] @identifier
[(field_access object: (_) @value field: (this))] @same
[(field_access object: (_) @object field: (_) @name)
 (scoped_identifier scope: (_) @object name: (_) @name)
 (scoped_type_identifier (_) @object (type_identifier) @name)
 (method_reference (_) @object (identifier) @name)] @member
(generic_type (_) @name (type_arguments (_)* @type_argument)) @generic
(method_invocation object: (_)? @object name: (_) @name arguments: (_ (_)* @argument)) @call
[(class_literal) (array_creation_expression)] @special
(explicit_constructor_invocation constructor: (_) @callee arguments: (_ (_)* @argument)) @call
(object_creation_expression type: (_) @callee arguments: (_ (_)* @argument) (class_body)? @body)
  @new
(lambda_expression parameters: [(identifier) @parameter (_ (_)* @parameter)] body: (_) @body)
  @lambda
(cast_expression type: (_) @type value: (_) @value) @cast
(array_access array: (_) @object index: (_) @argument) @index
(ternary_expression condition: (_) @also consequence: (_) @value alternative: (_) @value) @either
(catch_type (_)* @value) @either
[(parenthesized_expression (_) @value) (wildcard ["extends" (super)] (_) @value)] @same
(element_value_pair key: (_) @name value: (_) @value) @entry
[(binary_expression (_)* @value) (unary_expression (_) @value)] @operation
(array_type element: (_) @value) @list
(this) @this
(super) @super
[(string_literal) (character_literal) (decimal_integer_literal) (decimal_floating_point_literal)
 (true) (false)
 (integral_type) (floating_point_type) (boolean_type) (hex_integer_literal)] @primitive
[(null_literal) (void_type)] @nothing
