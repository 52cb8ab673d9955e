library(images SOURCES build.c image.c recipe.c script.c shelf.c USES settings_file stored)
share(recipes)
share(scripts)
