; What C++ adds to C. These patterns come first, so they win.
(class_specifier name: [(template_type name: (_) @name) (qualified_identifier name: (_) @name) (_)
  @name]
  (base_class_clause [(access_specifier) (_) @base]*)? body: (_) @body) @declare.class
(struct_specifier name: [(template_type name: (_) @name) (qualified_identifier name: (_) @name) (_)
  @name]
  (base_class_clause [(access_specifier) (_) @base]*)? body: (_) @body) @declare.struct
(alias_declaration name: (_) @name type: (_) @type) @declare.type
(template_declaration) @wrapper
[(namespace_definition) (namespace_alias_definition) (using_declaration)] @special
[(friend_declaration) (template_parameter_list) (attribute_declaration)] @skip

(optional_parameter_declaration type: (_) @type declarator: (_)? @name default_value: (_) @value)
  @parameter
[(variadic_parameter_declaration) "..."] @rest
[(type_parameter_declaration (type_identifier) @name)
 (optional_type_parameter_declaration name: (_) @name)] @type_parameter

[(if_statement) (while_statement) (switch_statement) (catch_clause)] @block
(for_range_loop type: (_) @type declarator: (_) @target right: (_) @value body: (_) @body) @each

(namespace_identifier) @identifier
(qualified_identifier scope: (_) @object name: (_) @name) @member
(qualified_identifier name: (_) @name) @global
[(template_type name: (_) @name arguments: (_ (_)* @type_argument))
 (template_function name: (_) @name arguments: (_ (_)* @type_argument))
 (template_method name: (_) @name arguments: (_ (_)* @type_argument))] @generic
(call_expression function: (template_function name: (_) @text arguments: (_ (_) @type))
  arguments: (_) @value
  (#any-of? @text "static_cast" "dynamic_cast" "reinterpret_cast" "const_cast")) @cast
(new_expression type: (_) @callee arguments: (_ (_)* @argument)?) @new
(lambda_expression declarator: (_ parameters: (_ (_)* @parameter))? body: (_) @body) @lambda
[(reference_declarator (_) @value) (class_specifier name: (_) @value) (dependent_type (_) @value)
 (dependent_name (_) @value)] @same
(field_initializer_list) @special
(structured_binding_declarator (_)* @value) @tuple
(this) @this

