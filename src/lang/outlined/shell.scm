(function_definition name: (_) @name body: (_) @body) @declare.function
(variable_assignment name: (variable_name) @name value: (_) @value) @declare.variable
(command name: (command_name (word) @name)) @call
(variable_name) @identifier
