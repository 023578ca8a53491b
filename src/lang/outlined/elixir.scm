(call target: (_) @text (arguments (alias) @name) (do_block) @body
  (#any-of? @text "defmodule" "defprotocol" "defimpl")) @declare.namespace
(call target: (_) @text @also
  (arguments [(identifier) @name (call target: (identifier) @name)
              (binary_operator left: [(identifier) @name (call target: (identifier) @name)])]
    (keywords)? @body)
  (do_block)? @body
  (#any-of? @text "def" "defp" "defmacro" "defmacrop" "defguard" "defdelegate")) @declare.function
(binary_operator operator: "\\" right: (_) @value) @parameter
(call target: [(identifier) @name (dot right: (identifier) @name)]) @call
[(identifier) (alias)] @identifier
