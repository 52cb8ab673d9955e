/** Initialises the classes that it is given, as a program that used them would. */
public class Load {
    public static void main(String[] names) {
        int status = 0;

        for (String name : names) {
            try {
                Class.forName(name);
            } catch (ClassNotFoundException | Error error) {
                System.err.println("Exception in thread \"main\" " + error + " in " + name);
                status = 1;
            }
        }
        System.exit(status);
    }
}
