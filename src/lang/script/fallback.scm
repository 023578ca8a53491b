; Declarations
[(function_declaration name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type
   body: (_) @body)
 (generator_function_declaration name: (_) @name parameters: (_ (_)* @parameter)
   return_type: (_)? @type body: (_) @body)
 (function_signature name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type)]
   @declare.function
[(method_definition name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type
   body: (_) @body)
 (method_signature name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type)
 (abstract_method_signature name: (_) @name parameters: (_ (_)* @parameter)
   return_type: (_)? @type)] @declare.method
[(class_declaration name: (_) @name type_parameters: (_ (_)* @generic)? body: (_) @body
   (class_heritage (extends_clause value: (_) @base)? (implements_clause (_)* @implements)?)?)
 (abstract_class_declaration name: (_) @name type_parameters: (_ (_)* @generic)? body: (_) @body
   (class_heritage (extends_clause value: (_) @base)? (implements_clause (_)* @implements)?)?)]
  @declare.class
(interface_declaration name: (_) @name type_parameters: (_ (_)* @generic)?
  (extends_type_clause (_)* @base)? body: (_) @body) @declare.interface
(type_alias_declaration name: (_) @name type_parameters: (_ (_)* @generic)? value: (_) @type)
  @declare.type
(enum_declaration name: (_) @name body: (_) @body) @declare.enum
(internal_module name: (_) @name body: (_) @body) @declare.namespace
[(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value)
 (property_signature name: (_) @name type: (_)? @type)] @declare.property
(variable_declarator name: (identifier) @name type: (_)? @type value: (_)? @value) @declare.variable
(variable_declarator name: (_) @target type: (_)? @type value: (_)? @value) @bind
(decorator [(call_expression function: (_) @name) (_) @name] @value) @decorator
[(lexical_declaration) (variable_declaration) (export_statement declaration: (_))] @wrapper
[(import_statement) (export_statement) (object) (object_type) (property_identifier)
 (enum_assignment)] @special

; Parameters
[(required_parameter pattern: (_) @name type: (_)? @type value: (_)? @value)
 (optional_parameter pattern: (_) @name type: (_)? @type value: (_)? @value)] @parameter
(type_parameter name: (_) @name constraint: (_ (_) @type)?) @type_parameter

; Statements
[(statement_block) (for_statement)] @block
(for_in_statement left: (_) @target right: (_) @value body: (_) @body) @each
(assignment_expression left: (_) @target right: (_) @value) @assign
(return_statement (_)? @value) @return

; Expressions and types
[(identifier) (type_identifier) (shorthand_property_identifier)
 (shorthand_property_identifier_pattern)] @identifier
[(member_expression object: (_) @object property: (_) @name)
 (nested_type_identifier module: (_) @object name: (_) @name)] @member
(generic_type name: (_) @name type_arguments: (_ (_)* @type_argument)) @generic
(call_expression function: (await_expression (_) @callee) arguments: (_ (_)* @argument)) @call
(call_expression function: (_) @callee arguments: (_ (_)* @argument)) @call
[(jsx_opening_element name: (_) @callee attribute: (_)* @also)
 (jsx_self_closing_element name: (_) @callee attribute: (_)* @also)] @call
(new_expression constructor: (_) @callee arguments: (_ (_)* @argument)?) @new
[(arrow_function parameter: (_)? @parameter parameters: (_ (_)* @parameter)? return_type: (_)? @type
   body: (_) @body)
 (function_expression parameters: (_ (_)* @parameter) return_type: (_)? @type body: (_) @body)]
   @lambda
(await_expression (_) @value) @await
(as_expression (_) @value (_) @type) @cast
[(type_annotation (_) @value) (parenthesized_expression (_) @value)
 (non_null_expression (_) @value)] @same
(union_type (_)* @value) @either
(array_type (_) @value) @list
[(this) (this_type)] @this
(super) @super
[(string) (template_string) (number) (true) (false) (literal_type)] @primitive
[(null) (undefined)] @nothing
(jsx_closing_element) @skip
