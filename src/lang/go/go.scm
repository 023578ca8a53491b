; Declarations
(function_declaration name: (_) @name type_parameters: (_ (_)* @generic)?
  parameters: (_ (_)* @parameter)
  result: (_)? @type body: (_)? @body) @declare.function
(method_declaration receiver: (_ (_ type: (_) @receiver)) name: (_) @name
  parameters: (_ (_)* @parameter)
  result: (_)? @type body: (_)? @body) @declare.method
(method_elem name: (_) @name parameters: (_ (_)* @parameter) result: (_)? @type) @declare.method
(type_spec name: (_) @name type_parameters: (_ (_)* @generic)? type: (struct_type (_) @body))
  @declare.struct
(type_spec name: (_) @name type_parameters: (_ (_)* @generic)? type: (interface_type) @body)
  @declare.interface
(type_spec name: (_) @name type_parameters: (_ (_)* @generic)? type: (_) @base) @declare.struct
(type_alias name: (_) @name type: (_) @type) @declare.type
(const_spec name: (identifier)+ @name type: (_)? @type value: (_)? @value) @declare.constant
(var_spec name: (identifier)+ @name type: (_)? @type value: (_)? @value) @declare.variable
(field_declaration name: (field_identifier)+ @name type: (_) @type) @declare.property
[(type_declaration) (const_declaration) (var_declaration)] @wrapper
[(import_spec) (field_declaration) (type_elem) (short_var_declaration) (type_switch_statement)]
   @special
[(package_clause) (composite_literal) (struct_type)] @special

; Parameters
(parameter_declaration name: (identifier)* @name type: (_) @type) @parameter
(variadic_parameter_declaration name: (_)? @name type: (_) @type) @rest
(type_parameter_declaration name: (identifier)+ @name type: (_ (_) @type)) @type_parameter
(parameter_list) @special

; Statements
[(block) (if_statement) (for_statement) (expression_switch_statement) (expression_case)
 (communication_case)] @block
(range_clause left: (_ (_) @name (_) @target) right: (_) @value) @each
(range_clause left: (_ (_) @name) right: (_) @value) @each
(receive_statement left: (_) @target right: (_) @value) @bind
(assignment_statement left: (_) @target right: (_) @value) @assign
(return_statement (_)? @value) @return

; Expressions and types
[(identifier) (type_identifier) (package_identifier)] @identifier
(selector_expression operand: (_) @object field: (_) @name) @member
(qualified_type package: (_) @object name: (_) @name) @member
(generic_type type: (_) @name type_arguments: (_ (_ (_) @type_argument)*)) @generic
(call_expression function: (_) @text arguments: (_ (_) @type (_)* @value)
  (#any-of? @text "new" "make")) @cast
(call_expression function: (_) @callee arguments: (_ (_)* @argument)) @call

[(type_assertion_expression operand: (_) @value type: (_) @type)
 (type_conversion_expression operand: (_) @value type: (_) @type)] @cast
[(func_literal parameters: (_ (_)* @parameter) result: (_)? @type body: (_) @body)
 (function_type parameters: (_ (_)* @parameter) result: (_)? @type)] @lambda
(index_expression operand: (_) @object index: (_) @argument) @index
(unary_expression operator: "<-" operand: (_) @object) @index

(expression_list (_) @value (_)+ @value) @tuple
[(expression_list (_) @value) (parenthesized_expression (_) @value) (parenthesized_type (_) @value)
 (pointer_type (_) @value) (literal_element (_) @value) (unary_expression operand: (_) @value)
 (slice_expression operand: (_) @value)] @same
[(slice_type element: (_) @value) (array_type element: (_) @value) (channel_type value: (_) @value)
 (implicit_length_array_type element: (_) @value)] @list
(map_type key: (_) @value value: (_) @value) @map
[(interpreted_string_literal) (raw_string_literal) (int_literal) (float_literal) (true) (false)]
   @primitive
(nil) @nothing
(interface_type) @special
