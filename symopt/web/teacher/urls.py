from django.urls import path

from symopt.web.teacher import views

app_name = "teacher"
urlpatterns = [path("", views.home, name="home")]
