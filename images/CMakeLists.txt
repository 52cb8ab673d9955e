library(images USES common.parsing common.stored)
share(recipes)
share(scripts)
