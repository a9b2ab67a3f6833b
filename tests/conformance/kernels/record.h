/* A struct with padding inside and at its end, as the host and both kernel languages see it. */
typedef struct {
    signed char tag;
    int count;
    float weights[3];
    short last;
} record;
