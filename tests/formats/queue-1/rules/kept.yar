rule Kept_Rule { meta: score = 90 strings: $a = "quux" condition: $a }
