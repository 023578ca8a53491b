(block (identifier) @name (block_start) @body (#eq? @name "locals")) @declare.namespace
; A block goes by its last label, as `aws_s3_bucket.logs` does by `logs`. Many share a label such as
; `this`, so one with a type is of a kind whose signature an outline shows.
(block (string_lit) (string_lit (template_literal) @name) (block_start) @body) @declare.type
[(block (string_lit (template_literal) @name) (block_start) @body)
 (block (identifier) @name (block_start) @body)
 (attribute (identifier) @name (expression) @value)] @declare.variable
[(variable_expr (identifier) @name) (get_attr (identifier) @name)] @identifier
