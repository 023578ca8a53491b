[(function_declaration name: (_) @name body: (_)? @body)
 (test_declaration [(string (string_content) @name) (identifier) @name] (block) @body)]
  @declare.function
(variable_declaration (identifier) @name
  [(struct_declaration "{" @body) (union_declaration "{" @body)]) @declare.struct
(variable_declaration (identifier) @name
  [(enum_declaration "{" @body) (error_set_declaration "{" @body)]) @declare.enum
(variable_declaration "const" (identifier) @name "=" @value) @declare.constant
(variable_declaration "var" (identifier) @name "=" @value) @declare.variable
(container_field name: (identifier) @name "="? @value) @declare.property
(call_expression function: [(identifier) @name (field_expression member: (_) @name)]) @call
(identifier) @identifier
