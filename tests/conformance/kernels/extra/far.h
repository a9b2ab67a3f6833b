/* Found only through -I. */
#define FROM_FAR 300
