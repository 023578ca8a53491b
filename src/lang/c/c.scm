; Declarations. A declarator wraps its name in its type, which the dialect takes apart.
[(function_definition) (declaration) (field_declaration) (type_definition) (preproc_include)]
   @special
[(struct_specifier name: (_) @name body: (_) @body)
 (union_specifier name: (_) @name body: (_) @body)] @declare.struct
(enum_specifier name: (_) @name body: (_) @body) @declare.enum
(enumerator name: (_) @name value: (_)? @value) @declare.constant
[(preproc_function_def name: (_) @name value: (_)? @value)
 (preproc_def name: (_) @name value: (_) @value)] @declare.macro
[(preproc_def) (preproc_call) (goto_statement) (attribute_specifier) (field_designator)] @skip

; Parameters
(parameter_declaration type: (_) @text !declarator (#eq? @text "void")) @skip
(parameter_declaration type: (_) @type declarator: (_)? @name) @parameter

; Statements
[(compound_statement) (for_statement)] @block
(assignment_expression left: (_) @target right: (_) @value) @assign
(return_statement (_)? @value) @return

; Expressions and types
[(identifier) (type_identifier)] @identifier
(field_expression argument: (_) @object field: (_) @name) @member
(call_expression function: (_) @callee arguments: (_ (_)* @argument)) @call
(cast_expression type: (_) @type value: (_) @value) @cast
(compound_literal_expression) @special
(initializer_pair designator: (field_designator (_) @name) value: (_) @value) @entry
[(binary_expression (_)* @value) (unary_expression (_) @value)] @operation
(conditional_expression condition: (_) @also consequence: (_)? @value alternative: (_) @value)
  @either
[(pointer_expression argument: (_) @value) (parenthesized_expression (_) @value)
 (type_descriptor type: (_) @value)
 (struct_specifier name: (_) @value) (union_specifier name: (_) @value)
 (enum_specifier name: (_) @value)
 (pointer_declarator declarator: (_) @value) (array_declarator declarator: (_) @value)] @same
(subscript_expression) @special
[(string_literal) (concatenated_string) (char_literal) (number_literal) (true) (false)
 (primitive_type)
 (sized_type_specifier) (sizeof_expression)] @primitive
(null) @nothing
