<?php
// Serves the sample for every request. For a survey, it also lists the parameters that the sample asks for.
final class SurveyedInput extends ArrayObject
{
    /** @var array<string, true> */
    public static array $names = [];

    /** @param array<string, mixed> $known */
    public function __construct(array $known, private string $prefix = '')
    {
        parent::__construct($known);
    }

    public function offsetExists(mixed $key): bool
    {
        return parent::offsetExists($key) || str_starts_with((string) $key, $this->prefix);
    }

    public function offsetGet(mixed $key): mixed
    {
        if (!str_starts_with((string) $key, $this->prefix)) {
            return parent::offsetExists($key) ? parent::offsetGet($key) : null;
        }
        self::$names[$key] = true;
        return 'true';
    }
}

if (isset($_SERVER['HTTP_X_SURVEY'])) {
    $_GET = $_POST = $_REQUEST = $_COOKIE = new SurveyedInput([]);
    $_SERVER = new SurveyedInput($_SERVER, 'HTTP_');
    register_shutdown_function(function (): void {
        echo "\0names", json_encode(array_keys(SurveyedInput::$names), JSON_INVALID_UTF8_SUBSTITUTE), "\0";
    });
}
require getenv('PAGE');
