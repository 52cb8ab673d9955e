library(images SOURCES image.c script.c USES stored)
share(recipes)
share(scripts)
