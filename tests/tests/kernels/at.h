#define AT i
#define INDEX _index
