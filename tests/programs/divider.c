/* Host code that a test loads after the driver. */
int divide(int a, int b);

int divide(int a, int b)
{
    return a / b;
}
