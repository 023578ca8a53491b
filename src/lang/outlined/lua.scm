[(function_declaration
   name: [(identifier) @name (dot_index_expression table: (_) @receiver field: (_) @name)
          (method_index_expression table: (_) @receiver method: (_) @name)]
   body: (_)? @body)
 (assignment_statement
   (variable_list [(identifier) @name (dot_index_expression table: (_) @receiver field: (_) @name)])
   (expression_list (function_definition body: (_)? @body)))
 (field name: (identifier) @name value: (function_definition body: (_)? @body))] @declare.function
(assignment_statement (variable_list (identifier) @name) (expression_list) @value) @declare.variable
(function_call name: [(identifier) @name (dot_index_expression field: (_) @name)
                      (method_index_expression method: (_) @name)]) @call
(identifier) @identifier
