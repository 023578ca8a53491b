; Declarations
(class_declaration name: (_) @name type_parameters: (_ (_)* @generic)?
  superclass: (_ type: (_)? @base (mixins (_)* @base)?)? interfaces: (_ (_)* @implements)?
  body: (_) @body) @declare.class
(class_declaration (mixin_application_class (identifier) @name
  (mixin_application (type) @base (mixins (_)* @base)? (interfaces (_)* @implements)?)))
  @declare.class
(extension_type_declaration name: (_ (identifier) @name) representation: (_) @parameter
  (type)* @implements body: (_) @body) @declare.class
(mixin_declaration name: (_) @name (type_parameters (_)* @generic)? (type)* @base
  interfaces: (_ (_)* @implements)? body: (_) @body) @declare.trait
(enum_declaration name: (_) @name (mixins (_)* @base)? (interfaces (_)* @implements)?
  body: (_) @body) @declare.enum
(enum_entry name: (_) @name (arguments)? @value) @declare.variant
(extension_declaration type_parameters: (_ (_)* @generic)? class: (_) @receiver body: (_) @body)
  @extension
[(type_alias (type_identifier) @name (type_parameters (_)* @generic)? "=" (type) @type)
 (type_alias (type_identifier) @name)] @declare.type
[(declaration (type)? @type
   [(static_final_declaration_list (_)+ @declarator)
    (initialized_identifier_list (_)+ @declarator)])
 (top_level_variable_declaration (type)? @type
   [(static_final_declaration_list (_)+ @declarator)
    (initialized_identifier_list (_)+ @declarator)])
 (initialized_variable_declaration (type)? @type name: (_) @name value: [(_) "this"]? @value
   (initialized_identifier)* @declarator)] @declare.variable
[(static_final_declaration name: (_) @name value: (_)? @value)
 (initialized_identifier name: (_) @name value: (_)? @value)] @declarator
(annotation name: (_) @name @type (annotation_arguments)? @value) @decorator
[(declaration) (method_declaration) (function_declaration) (getter_declaration)
 (setter_declaration) (local_function_declaration) (external_function_declaration)
 (external_getter_declaration) (external_setter_declaration) (field_initializer)
 (initializer_list_entry "super") (redirection)] @special
[(import_or_export) (part_directive) (part_of_directive) (library_name) (label) (break_statement)
 (continue_statement)] @skip

; Parameters
[(formal_parameter
   [(field_formal_parameter name: (_) @name) (super_formal_parameter name: (_) @name)])
 (formal_parameter name: (_) @name (formal_parameter_list))
 (formal_parameter (type)? @type (identifier) @name)
 (extension_type_representation type: (_) @type name: (_) @name)
 (normal_parameter_type (typed_identifier type: (_) @type name: (_) @name))
 (normal_parameter_type (type) @type)] @parameter
(type_parameter name: (_) @name bound: (_)? @type) @type_parameter

; Statements and patterns
[(for_statement (type)? @type name: (_) @target value: (_) @value body: (_) @body)
 (for_element (type)? @type name: (_) @target value: (_) @value body: (_) @body)] @each
[(block) (for_statement) (for_element) (try_statement) (switch_statement_case)
 (switch_expression_case) (if_element)] @block
[(variable_pattern (type)? @type name: (_) @target)
 (catch_clause (identifier)+ @target)] @bind
(assignment_expression left: (_) @target right: (_) @value) @assign
(return_statement [(_) "this"]? @value) @return
[(if_statement) (cascade) (identifier_dollar_escaped) (static_member_shorthand)] @special

; Expressions and types
[(identifier) (type_identifier)] @identifier
[(type (void_type)) (null_literal)] @nothing
(type (type_identifier)+ @name (type_arguments (_)* @type_argument)?) @path
[(member_expression object: [(_) "this" "super"] @object property: (_) @name)
 (null_aware_member_expression object: [(_) "this"] @object property: (_) @name)
 (assignable_expression object: [(_) "this" "super"] @object property: (_) @name)
 (constant_pattern (identifier) @object (identifier) @name)
 (qualified_name (identifier) @object (identifier) @name)] @member
(instantiation_expression function: (_) @name type_arguments: (_ (_)* @type_argument)) @generic
[(call_expression function: (_) @callee arguments: (_ [(_) "this"]* @argument))
 (const_object_expression type: (_) @object constructor: (_) @name arguments: (_ (_)* @argument))
 (new_expression type: (_) @object constructor: (_) @name arguments: (_ (_)* @argument))
 (constructor_invocation type: (_) @object constructor: (_) @name arguments: (_ (_)* @argument))
 (const_object_expression type: (_) @callee arguments: (_ (_)* @argument))
 (new_expression type: (_) @callee arguments: (_ [(_) "this"]* @argument))] @call
(named_argument (label (identifier) @name) [(_) "this"] @value) @keyword
[(function_expression parameters: (formal_parameter_list
   [(formal_parameter) @parameter (optional_formal_parameters (formal_parameter)* @parameter)]*)
   body: (_ (_)? @body))
 (function_type (type)? @type (parameter_type_list (normal_parameter_type)* @parameter)?)] @lambda
(type_cast_expression [(_) "this"] @value (type_cast (type) @type)) @cast
(await_expression (_) @value) @await
[(index_expression object: (_) @object index: (_) @argument)
 (null_aware_index_expression object: (_) @object index: (_) @argument)
 (assignable_expression object: (_) @object index: (_) @argument)] @index
[(conditional_expression (_) @also consequence: (_) @value alternative: (_) @value)
 (if_null_expression (_)* @value)] @either
(list_literal (type_arguments)? @also (_)* @value) @list
[(type (_) @value) (parenthesized_expression [(_) "this"] @value)
 (null_assertion_expression value: (_) @value) (assignable_expression (_) @value)
 (unary_expression (await_expression) @value)] @same
"this" @this
"super" @super
[(string_literal) (decimal_integer_literal) (decimal_floating_point_literal) (true) (false)]
  @primitive
