/* Structs with padding inside and at the end, as the host and both kernel languages see them. */
typedef struct {
    signed char tag;
    int count;
    short last;
    float weights[3];
} record;

typedef struct {
    int first;
    short last;
} padded;
