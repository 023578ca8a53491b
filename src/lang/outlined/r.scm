(binary_operator lhs: (identifier) @name operator: ["<-" "=" "<<-"]
  rhs: (function_definition body: (_) @body)) @declare.function
(binary_operator lhs: (identifier) @name operator: ["<-" "="] @value) @declare.variable
(parameter default: (_) @value) @parameter
(call function: [(identifier) @name (extract_operator rhs: (identifier) @name)
                 (namespace_operator rhs: (identifier) @name)]) @call
(identifier) @identifier
