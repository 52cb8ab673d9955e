# Requires each file that it is given.
ARGV.slice!(0..).each { |name| require name }

# A real program lives on, so the threads that were started would still do their work. Ruby's own wait for ever.
(Thread.list - [Thread.main]).reject { |thread| thread.inspect.include?("/usr/lib/ruby/") }.each(&:join)
