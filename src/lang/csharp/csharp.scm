; Declarations
[(class_declaration name: (_) @name (type_parameter_list (_)* @generic)?
   (parameter_list (_)* @parameter)?
   (base_list [(argument_list) (_) @base]*)? (type_parameter_constraints_clause)* @also body: (_)?
  @body)
 (record_declaration name: (_) @name (type_parameter_list (_)* @generic)?
   (parameter_list (_)* @parameter)?
   (base_list [(argument_list) (_) @base]*)? body: (_)? @body)] @declare.class
(struct_declaration name: (_) @name (type_parameter_list (_)* @generic)? (base_list (_)* @base)?
  body: (_)? @body) @declare.struct
(interface_declaration name: (_) @name type_parameters: (_ (_)* @generic)? (base_list (_)* @base)?
  body: (_)? @body) @declare.interface
(enum_declaration name: (_) @name body: (_)? @body) @declare.enum
(enum_member_declaration name: (_) @name value: (_)? @value) @declare.variant
(delegate_declaration type: (_) @type name: (_) @name type_parameters: (_ (_)* @generic)?
  parameters: (_ (_)* @parameter)) @declare.type
[(extension_declaration) (with_expression) (recursive_pattern)] @special
(method_declaration returns: (_) @type name: (_) @name type_parameters: (_ (_)* @generic)?
  parameters: (_ (_)* @parameter)
  (type_parameter_constraints_clause)* @also body: (_)? @body) @declare.method
(local_function_statement type: (_) @type name: (_) @name parameters: (_ (_)* @parameter)
  body: (_)? @body) @declare.function
(constructor_declaration name: (_) @name parameters: (_ (_)* @parameter) (constructor_initializer)?
  @also
  body: (_)? @body) @declare.constructor
[(property_declaration type: (_) @type name: (_) @name accessors: (_)? @body value: (_)? @value)
 (event_declaration type: (_) @type name: (_) @name accessors: (_)? @body)] @declare.property
[(field_declaration (variable_declaration type: (_) @type (variable_declarator)+ @declarator))
 (event_field_declaration (variable_declaration type: (_) @type (variable_declarator)+ @declarator))
 (variable_declaration type: (_) @type (variable_declarator)+ @declarator)] @declare.variable
[(variable_declarator name: (_) @name "=" (_) @value) (variable_declarator name: (_) @name)]
   @declarator
(attribute name: (_) @name (attribute_argument_list)? @value) @decorator
(type_parameter_constraints_clause (identifier) @name (type_parameter_constraint type: (_) @type)+)
  @bound
[(operator_declaration parameters: (_ (_)* @parameter) body: (_)? @body)
 (conversion_operator_declaration parameters: (_ (_)* @parameter) body: (_)? @body)
 (indexer_declaration parameters: (_ (_)* @parameter) accessors: (_)? @body value: (_)? @body)
 (destructor_declaration body: (_)? @body)] @lambda
[(namespace_declaration) (file_scoped_namespace_declaration) (using_directive)] @special
[(global_attribute) (attribute_list) (type_parameter_constraints_clause)] @skip

; Parameters
[(parameter type: (_)? @type name: (_) @name "=" (_) @value)
 (parameter type: (_)? @type name: (_) @name)] @parameter
(type_parameter name: (_) @name) @type_parameter

; Statements
[(block) (for_statement) (using_statement) (catch_clause) (switch_section) (switch_expression_arm)]
   @block
(foreach_statement type: (_)? @type left: (_) @target right: [(_) "this"] @value body: (_) @body)
  @each
[(catch_declaration type: (_) @type name: (_)? @target)
 (declaration_pattern type: (_) @type name: (_)? @target)
 (declaration_expression type: (_) @type name: (_)? @target)] @bind
(initializer_expression) @special
(with_initializer (identifier) @name (_) @value) @entry
(subpattern (identifier) @name (_) @value) @entry
[(argument name: (_) @name ":" [(_) "this"] @value)
 (attribute_argument name: (_) @name ["=" ":"] (_) @value)] @keyword
(assignment_expression left: (_) @target right: [(_) "this"] @value) @assign
(return_statement [(_) "this"]? @value) @return

; Expressions and types
[(identifier) (implicit_parameter)] @identifier
[(member_access_expression expression: [(_) "this" "base"] @object name: (_) @name)
 (qualified_name qualifier: (_) @object name: (_) @name)
 (conditional_access_expression condition: [(_) "this"] @object
   (member_binding_expression name: (_) @name))
 (member_binding_expression "." @object name: (_) @name)] @member
[(conditional_access_expression) "."] @special
(alias_qualified_name name: (_) @name) @global
(generic_name (identifier) @name (type_argument_list (_)* @type_argument)) @generic
(invocation_expression function: (_) @callee arguments: (_ (_)* @argument)) @call
(constructor_initializer ["base" "this"] @callee (argument_list (_)* @argument)) @call
(implicit_object_creation_expression) @special
(object_creation_expression type: (_) @callee arguments: (_ (_)* @argument)?
  initializer: (_)? @also) @new
(lambda_expression parameters: [(implicit_parameter) @parameter (parameter_list (_)* @parameter)]
  body: (_) @body) @lambda
(anonymous_method_expression parameters: (_ (_)* @parameter)? (block) @body) @lambda
[(cast_expression type: (_) @type value: [(_) "this"] @value)
 (as_expression left: [(_) "this"] @value right: (_) @type)] @cast
(element_access_expression expression: [(_) "this" "base"] @object subscript: (_) @argument) @index
(await_expression (_) @value) @await
(conditional_expression condition: (_) @also consequence: (_) @value alternative: (_) @value)
  @either
(binary_expression left: (_) @value "??" right: (_) @value) @either
[(binary_expression left: (_) @value right: (_) @value) (prefix_unary_expression (_) @value)]
  @operation
[(array_creation_expression type: (_) @type (initializer_expression)? @value)
 (default_expression type: (_) @type)] @cast
[(argument [(_) "this"] @value)
 (parenthesized_expression (_) @value)
 (nullable_type type: (_) @value) (arrow_expression_clause (_) @value)
 (postfix_unary_expression (_) @value)
 (primary_constructor_base_type type: (_) @value)] @same
(array_type type: (_) @value rank: (_) @also) @list
(predefined_type (#eq? @text "void")) @nothing
"this" @this
"base" @super
[(string_literal) (verbatim_string_literal) (interpolated_string_expression) (character_literal)
 (integer_literal)
 (real_literal) (boolean_literal) (predefined_type) (typeof_expression)] @primitive
(null_literal) @nothing
