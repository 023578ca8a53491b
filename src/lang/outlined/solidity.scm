[(contract_declaration name: (_) @name body: (_) @body)
 (library_declaration name: (_) @name body: (_) @body)] @declare.class
(interface_declaration name: (_) @name body: (_) @body) @declare.interface
(struct_declaration name: (_) @name body: (_) @body) @declare.struct
(enum_declaration name: (_) @name body: (_) @body) @declare.enum
[(event_definition name: (_) @name) (error_declaration name: (_) @name)] @declare.type
(constructor_definition "constructor" @name body: (_) @body) @declare.constructor
[(function_definition name: (_) @name body: (_)? @body)
 (modifier_definition name: (_) @name body: (_)? @body)] @declare.function
[(state_variable_declaration name: (_) @name value: (_)? @value)
 (struct_member name: (_) @name)] @declare.property
[(call_expression
   function: (expression [(identifier) @name (member_expression property: (_) @name)]))
 (modifier_invocation (identifier) @name)] @call
(identifier) @identifier
