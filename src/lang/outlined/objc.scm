[(class_interface (identifier) @name) (class_implementation (identifier) @name)] @declare.class
(protocol_declaration (identifier) @name) @declare.interface
[(method_definition (identifier) @name (compound_statement) @body)
 (method_declaration (identifier) @name)
 (function_definition
   declarator: [(function_declarator declarator: (identifier) @name)
                (pointer_declarator (function_declarator declarator: (identifier) @name))]
   body: (_) @body)] @declare.function
(property_declaration (struct_declaration (struct_declarator
  [(identifier) @name (pointer_declarator declarator: (identifier) @name)]))) @declare.property
[(message_expression method: (_) @name) (call_expression function: (identifier) @name)] @call
[(identifier) (type_identifier) (field_identifier)] @identifier
