# The best models that see no other species' records: adding or editing a species redoes that species alone.
# Their records then no longer show where people looked. `background: auto` uses them, and ties the species again.
models: [dnn, maxent, trees]
background: mixed
